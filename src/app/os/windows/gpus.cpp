#include "app/os/gpus.hpp"

#include <algorithm>

#include "app/os/windows/devices.hpp"

namespace clshim_impl::os {

GpuList list_gpus() {
  GpuList found;
  for (const PresentDevice& adapter : present_display_adapters()) {
    // Remote desktops and USB screens are adapters too, but are not on the PCI bus.
    if (adapter.hardware.vendor_id != 0) found.gpus.push_back(adapter.hardware);
  }
  found.is_complete = !found.gpus.empty();
  std::sort(found.gpus.begin(), found.gpus.end(), [](const Gpu& a, const Gpu& b) { return a.address < b.address; });
  return found;
}

bool has_render_node_of(unsigned /*vendor_id*/) { return false; }

std::vector<std::string> forbidden_gpu_nodes() { return {}; }

}  // namespace clshim_impl::os
