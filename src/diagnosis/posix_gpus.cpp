// The GPUs that the system's kernel knows.
#include <unistd.h>

#include "app/os/system.hpp"
#include "kit/base.hpp"
#include "kit/os/posix.hpp"

namespace clshim_impl::os {
namespace {

std::string kernel_driver_of(const std::string& device) {
  const std::string link = device + "/driver";
  return file_info(link).kind == FileKind::folder ? file_name(real_path(link)) : "";
}

std::string render_node_of(const std::string& device) {
  const std::vector<std::string> nodes = list_folder(device + "/drm");
  const auto found = std::find_if(nodes.begin(), nodes.end(), is_render_node);
  return found != nodes.end() ? "/dev/dri/" + file_name(*found) : "";
}

void add_pci_gpus(GpuList& list) {
  constexpr unsigned kDisplayController = 0x03;
  constexpr unsigned kAccelerator = 0x12;  // such as AMD's Instinct cards
  constexpr unsigned kAmd = 0x1002;
  for (const std::string& device : list_folder("/sys/bus/pci/devices")) {
    list.is_complete = true;
    const unsigned kind = hex_number_in(device + "/class") >> 16U;
    const unsigned vendor = hex_number_in(device + "/vendor");
    // The accelerators of other vendors are for neural networks, and have no OpenCL.
    if (kind != kDisplayController && (kind != kAccelerator || vendor != kAmd)) continue;
    list.gpus.push_back({file_name(device), vendor, hex_number_in(device + "/device"), kernel_driver_of(device),
                         render_node_of(device)});
  }
}

// The GPU of a system on a chip has a render node, or under Arm's own kernel driver a node of its own.
void add_built_in_gpus(GpuList& list) {
  std::vector<std::string> nodes = {"/sys/class/misc/mali0"};
  for (const std::string& node : list_folder("/sys/class/drm")) {
    if (is_render_node(node)) nodes.push_back(node);
  }
  for (const std::string& node : nodes) {
    const std::string device = real_path(node + "/device");
    const std::string driver = kernel_driver_of(device);
    if (driver.empty() || file_name(real_path(device + "/subsystem")) != "platform") continue;
    list.is_complete = true;
    list.gpus.push_back({file_name(device), 0, 0, driver, render_node_of(device)});
  }
}

}  // namespace

GpuList list_gpus() {
  GpuList list;
  add_pci_gpus(list);
  add_built_in_gpus(list);
  std::sort(list.gpus.begin(), list.gpus.end(), [](const Gpu& a, const Gpu& b) { return a.address < b.address; });
  return list;
}

std::vector<std::string> forbidden_gpu_nodes() {
  std::vector<std::string> nodes = {"/dev/kfd", "/dev/nvidiactl"};
  for (const std::string& node : list_folder("/dev/dri")) {
    if (is_render_node(node)) nodes.push_back(node);
  }
  std::vector<std::string> forbidden;
  for (const std::string& node : nodes) {
    if (access(node.c_str(), R_OK | W_OK) != 0 && errno == EACCES) forbidden.push_back(node);
  }
  return sorted(forbidden);
}

}  // namespace clshim_impl::os
