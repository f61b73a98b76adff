// The ranges of model numbers are from the PCI ID repository, pci-ids.ucw.cz.
#include "app/diagnosis/gpu_models.hpp"

#include <algorithm>

#include "app/os/system.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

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

}  // namespace clshim_impl::diagnosis
