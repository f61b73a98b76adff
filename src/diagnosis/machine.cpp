// Facts about the machine and its GPUs.
#include <algorithm>

#include "diagnosis/evidence.hpp"

namespace clshim_impl::diagnosis {
namespace {

// ---- GPUs ----
// The ranges of model numbers are from the PCI ID repository, pci-ids.ucw.cz.

struct Models {
  unsigned first;
  unsigned last;
};

bool is_among(const os::Gpu& gpu, const Vendor& vendor, std::initializer_list<Models> ranges) {
  const auto holds_it = [&](Models range) { return gpu.model_id >= range.first && gpu.model_id <= range.last; };
  return gpu.vendor_id == vendor.pci_id && std::any_of(ranges.begin(), ranges.end(), holds_it);
}

// Haswell and all before it.
bool is_intel_before_gen8(const os::Gpu& gpu) {
  return is_among(gpu, kIntel, {{0x0001, 0x0a7f}, {0x0c00, 0x0fff}, {0x2500, 0x2eff}, {0xa000, 0xa0ff}});
}

// From Broadwell to Ice Lake, with the Atoms of those years.
bool is_intel_gen8_to_gen11(const os::Gpu& gpu) {
  constexpr unsigned kFamilies[] = {0x0a, 0x16, 0x19, 0x1a, 0x22, 0x31, 0x3e, 0x45,
                                    0x4e, 0x59, 0x5a, 0x87, 0x8a, 0x98, 0x9b};
  const bool is_of_family = std::count(std::begin(kFamilies), std::end(kFamilies), gpu.model_id >> 8U) != 0;
  return gpu.vendor_id == kIntel.pci_id && is_of_family;
}

// Radeon HD 5000 and 6000, which Mesa's r600 serves.
bool is_radeon_before_gcn(const os::Gpu& gpu) {
  return is_among(
      gpu, kAmd,
      {{0x6700, 0x677f}, {0x6840, 0x685f}, {0x6880, 0x68ff}, {0x9640, 0x964f}, {0x9802, 0x980a}, {0x9900, 0x99ff}});
}

// From Radeon HD 7000 to RX 500.
bool is_gcn_before_vega(const os::Gpu& gpu) {
  return is_among(gpu, kAmd,
                  {{0x1304, 0x131d},
                   {0x6600, 0x666f},
                   {0x6780, 0x683f},
                   {0x6900, 0x699f},
                   {0x6fdf, 0x6fdf},
                   {0x7300, 0x730f},
                   {0x9830, 0x98ff}});
}

// The kernel driver radeon also holds far older chips, such as the ES1000 of many servers.
bool is_too_old(const os::Gpu& gpu) {
  return is_intel_before_gen8(gpu) ||
         (gpu.kernel_driver == "radeon" && !is_radeon_before_gcn(gpu) && !is_gcn_before_vega(gpu));
}

}  // namespace

const Vendor* maker_of(const os::Gpu& gpu) {
  for (const Vendor* vendor : drivers::kGpuMakers) {
    if (is_meant_for(*vendor, gpu)) return vendor;
  }
  return nullptr;
}

bool has_opencl(const os::Gpu& gpu) {
  if (os::kFamily == os::Family::windows) return maker_of(gpu) != nullptr;
  const bool is_gpu_of_wsl = gpu.kernel_driver == "dxgkrnl";
  return is_gpu_of_wsl || ((maker_of(gpu) != nullptr || can_reach(kMesa, gpu)) && !is_too_old(gpu));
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

bool is_dropped(const os::Gpu& gpu) {
  const bool is_old = is_intel_gen8_to_gen11(gpu) || is_radeon_before_gcn(gpu) || is_gcn_before_vega(gpu);
  return is_old && os::kFamily != os::Family::windows;
}

std::string mesa_driver_for(const os::Gpu& gpu) {
  const std::string& kernel = gpu.kernel_driver;
  if (!can_reach(kMesa, gpu)) return {};
  if (kernel == "amdgpu" || kernel == "radeon") return is_radeon_before_gcn(gpu) ? "r600" : "radeonsi";
  if (kernel == "i915" || kernel == "xe") return "iris";
  if (kernel == "panthor") return "panfrost";
  return starts_with(kernel, "msm") || kernel == "adreno" ? "freedreno" : kernel;
}

std::string title_of(const os::Gpu& gpu) {
  const Vendor* const maker = maker_of(gpu);
  return concat({maker != nullptr ? std::string(maker->name) + ' ' : "", "GPU at ", gpu.address});
}

namespace {

// ---- The machine ----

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
  machine.has_rusticl = machine.has_rusticl || platform.name == "rusticl";
  std::vector<PlacedGpu*> taken;
  for (const DeviceReport& device : platform.devices) {
    PlacedGpu* const placed = gpu_of(device, machine.gpus, taken);
    if (placed == nullptr) continue;
    placed->devices.push_back(&device);
    placed->newest = std::max(placed->newest, parse_version(device.version).value_or(device.api_version));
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
    const bool is_outside = sandbox() == Sandbox::container && lacks_node(placed.gpu, machine);
    placed.is_withheld = placed.devices.empty() && (is_set_aside || is_outside);
  }
}

}  // namespace

Sandbox sandbox() {
  if (os::kFamily != os::Family::unix_like) return Sandbox::none;
  if (exists("/.flatpak-info") || !os::variable("FLATPAK_ID").empty()) return Sandbox::flatpak;
  if (!os::variable("SNAP").empty()) return Sandbox::snap;
  const bool is_container = exists("/.dockerenv") || exists("/run/.containerenv") ||
                            !os::variable("container").empty() || !os::variable("KUBERNETES_SERVICE_HOST").empty();
  return is_container ? Sandbox::container : Sandbox::none;
}

std::string library_path_with(const std::string& folder) {
  const std::string others = os::variable("LD_LIBRARY_PATH");
  return others.empty() ? folder : concat({others, ":", folder});
}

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
  mark_withheld_gpus(machine);
  return machine;
}

}  // namespace clshim_impl::diagnosis
