#include "app/diagnosis/machine.hpp"

#include <algorithm>

#include "app/os/system.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

Sandbox find_sandbox() {
  if (exists("/.flatpak-info") || !os::variable("FLATPAK_ID").empty()) return Sandbox::flatpak;
  if (!os::variable("SNAP").empty()) return Sandbox::snap;
  const bool is_container = exists("/.dockerenv") || exists("/run/.containerenv") ||
                            !os::variable("container").empty() || !os::variable("KUBERNETES_SERVICE_HOST").empty();
  return is_container ? Sandbox::container : Sandbox::none;
}

// Many drivers give no address. Such a device is taken for the first GPU of its maker that its platform has not
// served yet, and failing that for a GPU whose maker we cannot tell, at best one that is known to have OpenCL.
PlacedGpu* gpu_of(const DeviceReport& device, std::vector<PlacedGpu>& gpus, const std::vector<PlacedGpu*>& taken) {
  for (PlacedGpu& placed : gpus) {
    if (placed.gpu.address == device.pci_address) return &placed;
  }
  if ((device.type & CL_DEVICE_TYPE_GPU) == 0) return nullptr;
  PlacedGpu* of_unknown_maker = nullptr;
  for (PlacedGpu& placed : gpus) {
    if (std::count(taken.begin(), taken.end(), &placed) != 0) continue;
    const Vendor* const maker = maker_of(placed.gpu);
    if (maker != nullptr && has_opencl(placed.gpu) && is_maker(*maker, device.vendor)) return &placed;
    const bool is_built_in = placed.gpu.vendor_id == 0;
    const bool is_better = has_opencl(placed.gpu) ? of_unknown_maker == nullptr || !has_opencl(of_unknown_maker->gpu)
                                                  : of_unknown_maker == nullptr && is_built_in;
    if ((maker == nullptr || is_built_in) && is_better) of_unknown_maker = &placed;
  }
  return of_unknown_maker;
}

void place_devices(const PlatformReport& platform, Machine& machine) {
  std::vector<PlacedGpu*> taken;
  for (const DeviceReport& device : platform.devices) {
    PlacedGpu* const placed = gpu_of(device, machine.gpus, taken);
    if (placed == nullptr) continue;
    placed->devices.push_back(&device);
    taken.push_back(placed);
    if (platform.name == "rusticl") machine.gpus_of_rusticl.push_back(placed->gpu);
  }
}

// sysfs shows a container all of its host's cards, but /dev has only the nodes of those that it was given.
bool lacks_node(const os::Gpu& gpu, const Machine& machine) {
  if (gpu.kernel_driver != "nvidia") return !gpu.render_node.empty() && !exists(gpu.render_node);
  const std::vector<std::string> nodes = os::list_folder("/dev");
  const auto is_of_a_card = [](const std::string& node) { return parse_number(text_after(node, "/dev/nvidia")); };
  const auto is_served_card = [](const PlacedGpu& one) {
    return one.gpu.kernel_driver == "nvidia" && !one.devices.empty();
  };
  return std::count_if(nodes.begin(), nodes.end(), is_of_a_card) <=
         std::count_if(machine.gpus.begin(), machine.gpus.end(), is_served_card);
}

bool has_a_served_gpu(const Machine& machine) {
  return std::any_of(machine.gpus.begin(), machine.gpus.end(),
                     [](const PlacedGpu& one) { return !one.devices.empty(); });
}

// While no GPU works, each may be the one that the user meant to have.
void mark_withheld_gpus(Machine& machine) {
  if (!has_a_served_gpu(machine)) return;
  for (PlacedGpu& placed : machine.gpus) {
    const std::string& holder = placed.gpu.kernel_driver;
    // WSL shows its software renderer as an adapter too.
    const bool is_set_aside = holder == "vfio-pci" || holder == "pci-stub" || holder == "dxgkrnl";
    const bool is_outside = machine.sandbox == Sandbox::container && lacks_node(placed.gpu, machine);
    placed.is_withheld = placed.devices.empty() && (is_set_aside || is_outside);
  }
}

}  // namespace

bool exists(const std::string& path) { return os::file_info(path).kind != os::FileKind::missing; }

std::string text_of_file(const std::string& path) {
  constexpr std::size_t kMostBytes = 4096;
  return std::string(trim(os::read_file(path, kMostBytes).value_or("")));
}

std::vector<os::Gpu> Machine::unserved_gpus() const {
  std::vector<os::Gpu> unserved;
  for (const PlacedGpu& placed : gpus) {
    if (placed.is_unserved()) unserved.push_back(placed.gpu);
  }
  return unserved;
}

bool Machine::has_no_work_for(const Vendor& vendor) const {
  // WSL does not say who made its GPU, and Intel and AMD have drivers for it.
  if (is_wsl && (&vendor == &kIntel || &vendor == &kAmd)) return has_a_served_gpu(*this);
  bool has_its_gpu = false;
  for (const PlacedGpu& placed : gpus) {
    if (!is_meant_for(vendor, placed.gpu)) continue;
    if (placed.is_unserved()) return false;
    has_its_gpu = true;
  }
  const std::vector<std::string> nodes = split_list(vendor.nodes, ' ');
  const bool has_unlisted_gpu = !are_all_gpus_known || (gpus.empty() && exists("/dev/dri/renderD128"));
  return has_its_gpu || (!has_unlisted_gpu && std::none_of(nodes.begin(), nodes.end(), exists));
}

std::string Machine::rusticl_enable_for(const std::vector<os::Gpu>& wanted) const {
  std::vector<std::string> enabled = split_list(os::variable("RUSTICL_ENABLE"), ',');
  for (const std::vector<os::Gpu>* some : {&gpus_of_rusticl, &wanted}) {
    for (const os::Gpu& gpu : *some) {
      const std::string word = mesa_driver_for(gpu);
      if (!word.empty() && std::count(enabled.begin(), enabled.end(), word) == 0) enabled.push_back(word);
    }
  }
  return join(enabled, ",");
}

Machine survey(const std::vector<PlatformReport>& platforms) {
  Machine machine;
  const os::GpuList list = os::list_gpus();
  machine.are_all_gpus_known = list.is_complete;
  for (const os::Gpu& gpu : list.gpus) machine.gpus.push_back({gpu, {}});
  for (const PlatformReport& platform : platforms) place_devices(platform, machine);
  if (os::kFamily != os::Family::unix_like) return machine;
  machine.is_wsl = contains(lower_case(text_of_file("/proc/sys/kernel/osrelease")), "microsoft");
  machine.sandbox = find_sandbox();
  mark_withheld_gpus(machine);
  return machine;
}

}  // namespace clshim_impl::diagnosis
