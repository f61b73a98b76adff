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

bool is_made_by(const Vendor& vendor, const DeviceReport& device) {
  const std::vector<std::string> words = split_list(vendor.device_words, ' ');
  const std::string maker = lower_case(device.vendor);
  return std::any_of(words.begin(), words.end(), [&](const std::string& word) { return starts_with(maker, word); });
}

// Many drivers give no address. Such a device is taken for the first GPU of its maker that its platform has not
// served yet, and failing that for a GPU whose maker we cannot tell.
PlacedGpu* gpu_of(const DeviceReport& device, std::vector<PlacedGpu>& gpus, const std::vector<PlacedGpu*>& taken) {
  for (PlacedGpu& placed : gpus) {
    if (placed.gpu.address == device.pci_address) return &placed;
  }
  if ((device.type & CL_DEVICE_TYPE_GPU) == 0) return nullptr;
  PlacedGpu* of_unknown_maker = nullptr;
  for (PlacedGpu& placed : gpus) {
    if (is_only_for_display(placed.gpu) || std::count(taken.begin(), taken.end(), &placed) != 0) continue;
    const Vendor* const vendor = vendor_of(placed.gpu);
    if (vendor != nullptr && is_made_by(*vendor, device)) return &placed;
    if ((vendor == nullptr || vendor->pci_id == 0) && of_unknown_maker == nullptr) of_unknown_maker = &placed;
  }
  return of_unknown_maker;
}

void place_devices(const PlatformReport& platform, std::vector<PlacedGpu>& gpus) {
  std::vector<PlacedGpu*> taken;
  for (const DeviceReport& device : platform.devices) {
    PlacedGpu* const placed = gpu_of(device, gpus, taken);
    if (placed == nullptr) continue;
    placed->devices.push_back(&device);
    taken.push_back(placed);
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
    if (placed.devices.empty() && !is_only_for_display(placed.gpu)) unserved.push_back(placed.gpu);
  }
  return unserved;
}

bool Machine::has_no_work_for(const Vendor& vendor) const {
  bool has_its_gpu = false;
  for (const PlacedGpu& placed : gpus) {
    if (!is_meant_for(vendor, placed.gpu)) continue;
    if (placed.devices.empty()) return false;
    has_its_gpu = true;
  }
  const std::vector<std::string> nodes = split_list(vendor.nodes, ' ');
  const bool has_unlisted_gpu = !are_all_gpus_known || (gpus.empty() && exists("/dev/dri/renderD128"));
  return has_its_gpu || (!has_unlisted_gpu && std::none_of(nodes.begin(), nodes.end(), exists));
}

Machine survey(const std::vector<PlatformReport>& platforms) {
  Machine machine;
  const os::GpuList list = os::list_gpus();
  machine.are_all_gpus_known = list.is_complete;
  for (const os::Gpu& gpu : list.gpus) machine.gpus.push_back({gpu, {}});
  for (const PlatformReport& platform : platforms) place_devices(platform, machine.gpus);
  if (os::kFamily != os::Family::unix_like) return machine;
  machine.is_wsl = contains(lower_case(text_of_file("/proc/sys/kernel/osrelease")), "microsoft");
  machine.sandbox = find_sandbox();
  return machine;
}

}  // namespace clshim_impl::diagnosis
