#include "kit/cache/driver_variables.hpp"

#include <algorithm>

#include "kit/os/environment.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::cache {
namespace {

// Drivers have hundreds of variables, and gain more with each release. So every name counts that starts with a word
// of theirs. One too many only costs a build.
constexpr char kFirstWords[] =
    "CL OCL OPENCL LLVM CPATH "                                                     // any driver
    "AMD GPU HSA PAL ROC ROCM ROCR "                                                // AMD
    "IGC INTEL NEO VOLCANO ZE "                                                     // Intel
    "CUDA NV "                                                                      // NVIDIA
    "ACO ASAHI CLC CLOVER FD GALLIUM GALLIVM IR3 LIBCLC LP MESA NAK NIR NV50 NVK "  // Mesa
    "PAN R600 RADEON RADV RUSTICL V3D ZINK "                                        // more of Mesa
    "CLI CLVK MALI OCLGRIND POCL PVR VC VIV";                                       // the others

bool belongs_to_a_driver(std::string_view name) {
  take_leading(name, "_");
  return has_token(kFirstWords, name.substr(0, name.find('_')));
}

// These often differ from one start to the next, and only choose devices, drivers and folders.
bool leaves_code_alone(std::string_view name) {
  return starts_with(name, "OCL_ICD_") || ends_with(name, "_VISIBLE_DEVICES") || ends_with(name, "_CACHE_DIR") ||
         name == "CUDA_CACHE_PATH" || name == "ZE_AFFINITY_MASK";
}

// Intel's driver also reads its settings without a prefix, such as InjectApiBuildOptions, once NEOReadDebugKeys is set.
bool has_the_form_of_intels(std::string_view name) {
  const std::string lower = lower_case(name);
  const bool has_small_letter = name.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
  return has_small_letter && name[0] != lower[0];
}

bool holds_options(std::string_view name) { return contains(lower_case(name), "options") || ends_with(name, "_FLAGS"); }

bool steers_the_linker(std::string_view name) {
  return has_token("LD_LIBRARY_PATH LD_PRELOAD GLIBC_TUNABLES", name) || starts_with(name, "DYLD_");
}

std::string_view name_in(std::string_view entry) { return entry.substr(0, entry.find('=')); }

}  // namespace

std::vector<std::string> driver_environment() {
  const std::vector<std::string> all = os::environment();
  const auto turns_on_intels = [](const std::string& entry) { return contains(entry, "NEOReadDebugKeys="); };
  const bool has_intels = std::any_of(all.begin(), all.end(), turns_on_intels);
  std::vector<std::string> entries;
  for (const std::string& entry : all) {
    const std::string_view name = name_in(entry);
    if (belongs_to_a_driver(name) || steers_the_linker(name) || (has_intels && has_the_form_of_intels(name)))
      entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

DriverVariables read_driver_variables() {
  DriverVariables variables;
  for (const std::string& entry : driver_environment()) {
    if (leaves_code_alone(name_in(entry)) || steers_the_linker(name_in(entry))) continue;
    variables.all += entry + '\0';
    if (holds_options(name_in(entry))) variables.options += concat({" ", text_after(entry, "=")});
  }
  return variables;
}

}  // namespace clshim_impl::cache
