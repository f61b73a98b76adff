#include "app/diagnosis/installing.hpp"

#include "app/os/system.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

constexpr char kIntelLegacy[] =
    "Intel's legacy runtime (Debian, Ubuntu: intel-opencl-icd-legacy, or Intel's own intel-opencl-icd-legacy1; Arch: "
    "intel-compute-runtime-legacy from the AUR)";

// Empty if its maker has none for it.
std::string packages_of_maker(const os::Gpu& gpu) {
  const Vendor* const maker = maker_of(gpu);
  if (is_dropped(gpu)) return maker == &kIntel ? kIntelLegacy : "";
  return maker != nullptr ? maker->packages : "";
}

}  // namespace

std::string advice_to_install(const os::Gpu& gpu, const Machine& machine) {
  if (os::kFamily == os::Family::windows) return "Install the GPU's driver from its maker, with OpenCL.";
  const std::string own = packages_of_maker(gpu);
  if (mesa_driver_for(gpu).empty() && !own.empty()) return concat({"Install ", own, "."});
  return concat({own.empty() ? "Install " : "Install " + own + ". Or install ", kMesa.packages,
                 ", and set RUSTICL_ENABLE=", machine.rusticl_enable_for({gpu})});
}

}  // namespace clshim_impl::diagnosis
