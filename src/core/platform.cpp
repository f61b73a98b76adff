// The first stage: what a platform says of itself.
#include "core/platform.hpp"

#include "core/base/query.hpp"
#include "core/native_functions.hpp"
#include "core/quirks.hpp"

namespace clshim_impl::core {
namespace {

constexpr cl_platform_info kIcdSuffix = 0x0920;  // CL_PLATFORM_ICD_SUFFIX_KHR

// If a platform's version cannot be read, its table decides, up to this version.
constexpr Version kVersionIfUnreadable = 300;

// A table reaches at least to the last core function of its version.
std::size_t table_length_of(Version version) {
  std::size_t length = 0;
  for (const Function& function : kFunctions) {
    if (function.is_core() && function.since <= version) length = std::max<std::size_t>(length, function.slot + 1U);
  }
  return length;
}

Version newest_version_in_table(const Platform& platform) {
  Version newest = kOldestVersion;
  for (const Function& function : kFunctions) {
    const bool is_filled = function.slot < platform.table_length && platform.table[function.slot] != nullptr;
    if (function.is_core() && is_filled) newest = std::max<Version>(newest, function.since);
  }
  return newest;
}

void settle_version(Platform& platform) {
  const std::optional<Version> reported = parse_reported_version(platform.reported_version);
  platform.version = reported.value_or(kVersionIfUnreadable);
  if (platform.settings.assumed != 0) {
    platform.version = platform.least_device_version = platform.settings.assumed;
  } else {
    apply_version_quirks(platform);
  }
  if (platform.table == nullptr || platform.found.icd2_lookup != nullptr) return;
  const std::size_t certain = table_length_of(std::min(reported.value_or(kOldestVersion), platform.version));
  platform.table_length = plausible_length(platform.table, certain, table_length_of(platform.version));
  if (!reported && platform.settings.assumed == 0) platform.version = newest_version_in_table(platform);
}

}  // namespace

Owned<Platform> describe_platform(const Source& source, const FoundPlatform& found, VersionSettings settings) {
  Owned<Platform> platform = make<Platform>(source, found, settings);
  if (platform == nullptr) return nullptr;
  const auto ask = [&](cl_platform_info name) { return query_text(found.get_info, found.id, name); };
  platform->name = ask(CL_PLATFORM_NAME);
  platform->reported_version = ask(CL_PLATFORM_VERSION);
  // ocl-icd has this variable for a driver that crashes when it is asked.
  if (os::read_variable("OCL_ICD_ASSUME_ICD_EXTENSION").is_empty()) platform->extensions = ask(CL_PLATFORM_EXTENSIONS);

  const bool hides_table = source.has_opaque_handles || source.is_behind_layer;
  if (source.is_direct() || (has_token(platform->extensions, "cl_khr_icd") && !hides_table)) {
    platform->table = dispatch_table(found.id);
    platform->icd_suffix = ask(kIcdSuffix);
  }
  settle_version(*platform);
  platform->without_devices.find_functions(*platform, platform->version, "");
  return platform;
}

Version version_of_device(const Platform& platform, std::string_view reported) {
  const Version version = parse_reported_version(reported).value_or(platform.version);
  return std::min(platform.version, std::max(version, platform.least_device_version));
}

Text file_of_driver(const Platform& platform) {
  if (platform.source.is_direct()) return os::file_holding(reinterpret_cast<void*>(platform.found.lookup));
  if (platform.table != nullptr) return os::file_holding(platform.table[function_of(Fn::clGetPlatformInfo).slot]);
  return has_token(platform.extensions, "cl_khr_icd") ? Text() : Text({platform.source.file.c_str()});
}

}  // namespace clshim_impl::core
