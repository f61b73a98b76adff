// The machine's GPUs as the system sees them, whether or not OpenCL does.
#pragma once

#include <string>
#include <vector>

namespace clshim_impl::os {

struct Gpu {
  std::string address;           // such as "0000:03:00.0"; off the PCI bus, the system's name for it
  unsigned vendor_id = 0;        // PCI's number, or 0
  unsigned model_id = 0;         // likewise
  std::string kernel_driver;     // empty if none holds it
  std::string render_node = {};  // as the kernel names it, whether or not that file is here; or empty
};

struct GpuList {
  bool is_complete = false;  // false where the system does not say, so that an empty list proves nothing
  std::vector<Gpu> gpus;     // by address
};

GpuList list_gpus();

// Whether /dev has the render node of a GPU with that PCI vendor.
bool has_render_node_of(unsigned vendor_id);

// GPU device files that exist and that this user cannot open.
std::vector<std::string> forbidden_gpu_nodes();

}  // namespace clshim_impl::os
