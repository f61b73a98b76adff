// What a driver's work depends on, so that a change can be noticed.
#include <algorithm>

#include "kit/base.hpp"
#include "kit/os.hpp"
#include "kit/store.hpp"

namespace clshim_impl::cache {
namespace {

// ---- Variables ----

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

// Intel's driver also reads its settings without a prefix, such as InjectApiBuildOptions, once NEOReadDebugKeys is set.
bool has_the_form_of_intels(std::string_view name) {
  const std::string lower = lower_case(name);
  const bool has_small_letter = name.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
  return has_small_letter && name[0] != lower[0];
}

bool holds_options(std::string_view name) { return contains(lower_case(name), "options") || ends_with(name, "_FLAGS"); }

std::string_view name_in(std::string_view entry) { return entry.substr(0, entry.find('=')); }

}  // namespace

VariableKind kind_of_variable(std::string_view name) {
  if (contains(name, "VISIBLE_DEVICE") || name == "GPU_DEVICE_ORDINAL" || name == "ZE_AFFINITY_MASK" ||
      name == "POCL_DEVICES")
    return VariableKind::hides_devices;
  if (starts_with(name, "DYLD_") || name == "LD_LIBRARY_PATH" || name == "LD_PRELOAD" || name == "GLIBC_TUNABLES")
    return VariableKind::steers_linker;
  if (!belongs_to_a_driver(name)) return VariableKind::other;
  const bool chooses_files =
      starts_with(name, "OCL_ICD_") || ends_with(name, "_CACHE_DIR") || name == "CUDA_CACHE_PATH";
  return chooses_files ? VariableKind::chooses_files : VariableKind::changes_code;
}

std::vector<std::string> driver_environment() {
  const std::vector<std::string> all = os::environment();
  const auto turns_on_intels = [](const std::string& entry) { return contains(entry, "NEOReadDebugKeys="); };
  const bool has_intels = std::any_of(all.begin(), all.end(), turns_on_intels);
  std::vector<std::string> entries;
  for (const std::string& entry : all) {
    const std::string_view name = name_in(entry);
    if (kind_of_variable(name) != VariableKind::other || (has_intels && has_the_form_of_intels(name)))
      entries.push_back(entry);
  }
  return sorted(std::move(entries));
}

DriverVariables read_driver_variables() {
  DriverVariables variables;
  for (const std::string& entry : driver_environment()) {
    const VariableKind kind = kind_of_variable(name_in(entry));
    if (kind != VariableKind::changes_code && kind != VariableKind::other) continue;  // those others are Intel's
    variables.all += entry + '\0';
    if (holds_options(name_in(entry))) variables.options += concat({" ", text_after(entry, "=")});
  }
  return variables;
}

}  // namespace clshim_impl::cache

// ---- Stamps ----

namespace clshim_impl::store {
namespace {

// A stamp has these parts, between slashes.
enum StampPart { kContent, kModified, kIdentity, kStampPartCount };

// The first bytes of a library hold its build ID.
std::string content_of(const std::string& file, const os::FileInfo& info, std::string_view head) {
  const std::string read = head.empty() ? os::read_file(file, os::kLibraryHeadBytes).value_or("") : "";
  return concat({decimal(info.size), "-", hex(checksum(head.empty() ? read : head))});
}

}  // namespace

// A given head is that of a loaded library, whose file may have been replaced since. So it has no identity.
std::string stamp_of(const std::string& file, std::string_view head) {
  const os::FileInfo info = os::file_info(file);
  return concat(
      {content_of(file, info, head), "/", decimal(info.modified_ns), "/", head.empty() ? info.identity : "?"});
}

std::string content_stamp_of(const std::string& file) { return content_of(file, os::file_info(file), {}); }

Likeness compare_with_stamp(const std::string& file, std::string_view stamp, std::string_view head) {
  const std::vector<std::string> parts = split(stamp, '/');
  const os::FileInfo info = os::file_info(file);
  if (parts.size() != kStampPartCount) return Likeness::none;
  if (head.empty() && parts[kIdentity] == info.identity) return Likeness::same_file;
  if (parts[kContent] != content_of(file, info, head)) return Likeness::none;
  return parts[kModified] == decimal(info.modified_ns) ? Likeness::same_content_and_time : Likeness::same_content;
}

}  // namespace clshim_impl::store
