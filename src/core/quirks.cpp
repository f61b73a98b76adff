#include "core/quirks.hpp"

namespace clshim_impl::core {
namespace {

bool is_named(const Platform& platform, std::string_view name) { return name == platform.name.c_str(); }

// Before version 7.0 it ends the process; since then it fails.
bool pocl_lacks_wait_for_events(const Platform& platform) { return is_named(platform, "Portable Computing Language"); }

// Drivers written for OpenCL 1.2 leave the old call null or unfinished, and the barrier means the same.
bool neglects_wait_for_events(const Driver& driver) {
  return driver.version >= 120 && driver.uncapped_barrier != nullptr;
}

// 22 for "OpenCL 1.1 Mesa 22.3.6".
std::optional<std::uint64_t> mesa_release(const Platform& platform) {
  std::string_view release = text_after(platform.reported_version, "Mesa ");
  return parse_number(take_leading(release, kDigits));
}

void raise_versions(Platform& platform, Version of_platform, Version of_devices) {
  // Beyond OpenCL 1.2 a driver may leave slots null, which only its table shows.
  const Version limit = platform.table != nullptr ? kAnyVersion : 120;
  platform.version = std::max(platform.version, std::min(of_platform, limit));
  platform.least_device_version = of_devices;
}

}  // namespace

const char* quirk_that_forbids(Fn function, const Platform& platform, const Driver& driver) {
  if (function != Fn::clEnqueueWaitForEvents) return nullptr;
  if (pocl_lacks_wait_for_events(platform)) return "quirk: PoCL does not implement it";
  return neglects_wait_for_events(driver) ? "quirk: drivers for OpenCL 1.2 and later neglect it" : nullptr;
}

// Clover reports the last version that it supports completely.
void apply_version_quirks(Platform& platform) {
  if (!is_named(platform, "Clover")) return;
  const std::optional<std::uint64_t> release = mesa_release(platform);
  if (!release) {
    raise_versions(platform, 120, 120);
  } else if (*release >= 22) {
    raise_versions(platform, 300, 300);  // it has most functions up to OpenCL 3.0
  } else {
    raise_versions(platform, 120, 110);  // it compiles and links, but may have stubs where we have fallbacks
  }
}

}  // namespace clshim_impl::core
