// What the diagnosis knows of the machine before it explains anything.
#pragma once

#include "app/diagnosis/gpu_models.hpp"
#include "app/filter/report.hpp"

namespace clshim_impl::diagnosis {

enum class Sandbox { none, container, flatpak, snap };

struct PlacedGpu {
  os::Gpu gpu;
  std::vector<const DeviceReport*> devices;  // the OpenCL devices that it is, one for each driver that serves it
  bool is_withheld = false;                  // a container or a virtual machine was given only the other GPUs

  bool is_unserved() const { return devices.empty() && has_opencl(gpu) && !is_withheld; }
};

struct Machine {
  // The GPUs that could have an OpenCL device and have none.
  std::vector<os::Gpu> unserved_gpus() const;

  // Whether the system shows that the vendor's driver has nothing to do here.
  bool has_no_work_for(const Vendor& vendor) const;

  // The value of RUSTICL_ENABLE that turns on `wanted`. It replaces the packager's default, so it also names the GPUs
  // that rusticl serves now.
  std::string rusticl_enable_for(const std::vector<os::Gpu>& wanted) const;

  std::vector<os::Gpu> gpus_of_rusticl;
  bool are_all_gpus_known = false;
  std::vector<PlacedGpu> gpus;
  bool is_wsl = false;
  Sandbox sandbox = Sandbox::none;
};

// The result points into `platforms`.
Machine survey(const std::vector<PlatformReport>& platforms);

bool exists(const std::string& path);

// Empty if it cannot be read.
std::string text_of_file(const std::string& path);

}  // namespace clshim_impl::diagnosis
