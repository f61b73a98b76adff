#include "app/diagnosis/vendors.hpp"

#include <algorithm>

#include "app/os/system.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {

const Vendor kNvidia = {
    "NVIDIA",
    0x10de,
    "*nvidia* nvopencl*",
    "nvidia",
    "nvidia",
    "/dev/nvidiactl /proc/driver/nvidia",
    "Install NVIDIA's kernel driver, keep nouveau from loading, and restart. Under Secure Boot the module must be "
    "signed.",
    "Install NVIDIA's OpenCL driver (Debian: nvidia-opencl-icd; Ubuntu: libnvidia-compute; Arch: opencl-nvidia).",
    "--gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility"};

const Vendor kMesa = {"Mesa",
                      0,
                      "*rusticl* *mesaopencl* mesa.icd clover",
                      "",
                      "amdgpu radeon i915 xe nouveau panfrost panthor msm asahi",
                      "",
                      "",
                      "Install Mesa's OpenCL driver (Debian, Ubuntu: mesa-opencl-icd).",
                      "--device /dev/dri"};

namespace {

const Vendor kAmd = {"AMD",
                     0x1002,
                     "*amdocl* amd?accelerated*",
                     "amd advanced",
                     "amdgpu",
                     "/dev/kfd",
                     "Have the kernel driver amdgpu take the card, and restart. A card that only radeon supports needs "
                     "Mesa's OpenCL driver instead.",
                     "Install AMD's rocm-opencl-runtime, or Mesa's OpenCL driver (Debian, Ubuntu: mesa-opencl-icd).",
                     "--device /dev/kfd --device /dev/dri"};

const Vendor kIntel = {
    "Intel",
    0x8086,
    "*igdrcl* intel*graphics*",
    "intel",
    "i915 xe",
    "",
    "Have the kernel driver i915 or xe take the GPU, and restart. A new GPU may need a newer kernel.",
    "Install Intel's compute runtime (Debian, Ubuntu: intel-opencl-icd), or Mesa's OpenCL driver.",
    "--device /dev/dri"};

const Vendor kArm = {"Arm",
                     0,
                     "libmali* mali* arm?platform",
                     "arm",
                     "mali",
                     "/dev/mali0",
                     "Start a kernel with Arm's own driver, which the board's maker provides.",
                     "Install the libmali of the board's maker.",
                     "--device /dev/mali0"};

const Vendor* const kVendors[] = {&kNvidia, &kAmd, &kIntel, &kArm, &kMesa};

}  // namespace

const Vendor* vendor_of(const Subject& driver) {
  for (const Vendor* vendor : kVendors) {
    for (const std::string& pattern : split_list(vendor->driver_names, ' ')) {
      for (const std::string* name : {&driver.library, &driver.name}) {
        if (matches_pattern(pattern, lower_case(os::file_name(*name)))) return vendor;
      }
    }
  }
  return nullptr;
}

const Vendor* vendor_of(const os::Gpu& gpu) {
  for (const Vendor* vendor : kVendors) {
    if (is_meant_for(*vendor, gpu)) return vendor;
  }
  return nullptr;
}

bool is_meant_for(const Vendor& vendor, const os::Gpu& gpu) {
  return vendor.pci_id != 0 ? vendor.pci_id == gpu.vendor_id : can_reach(vendor, gpu);
}

bool can_reach(const Vendor& vendor, const os::Gpu& gpu) {
  if (gpu.kernel_driver.empty()) return false;
  // Windows gives a GPU that has no driver to its own BasicDisplay.
  if (os::kFamily == os::Family::windows) return vendor.pci_id == gpu.vendor_id && gpu.kernel_driver != "BasicDisplay";
  return has_token(vendor.kernel_drivers, gpu.kernel_driver);
}

bool is_only_for_display(const os::Gpu& gpu) {
  // Cirrus, Matrox, QEMU, Microsoft, VMware, ASPEED, virtio, QXL, Amazon and VirtualBox.
  constexpr unsigned kMakers[] = {0x1013, 0x102b, 0x1234, 0x1414, 0x15ad, 0x1a03, 0x1af4, 0x1b36, 0x1d0f, 0x80ee};
  const bool is_gpu_of_wsl = gpu.kernel_driver == "dxgkrnl";
  return !is_gpu_of_wsl && std::count(std::begin(kMakers), std::end(kMakers), gpu.vendor_id) != 0;
}

std::string mesa_driver_for(const os::Gpu& gpu) {
  const std::string& kernel = gpu.kernel_driver;
  if (!can_reach(kMesa, gpu)) return {};
  if (kernel == "amdgpu" || kernel == "radeon") return "radeonsi";
  if (kernel == "i915" || kernel == "xe") return "iris";
  if (kernel == "panthor") return "panfrost";
  return kernel == "msm" ? "freedreno" : kernel;
}

std::string title_of(const os::Gpu& gpu) {
  const Vendor* const vendor = vendor_of(gpu);
  return concat({vendor != nullptr && vendor != &kMesa ? std::string(vendor->name) + ' ' : "", "GPU at ", gpu.address});
}

}  // namespace clshim_impl::diagnosis
