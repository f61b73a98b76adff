#include "core/status.hpp"

#include <cstdio>

#include "core/base/query.hpp"
#include "core/hooks.hpp"
#include "core/loading.hpp"
#include "core/log.hpp"

namespace clshim_impl::core {
namespace {

std::atomic<const Status*> kept_status{nullptr};

Status find_status() {
  if (loaded().is_disabled) return {CLSHIM_STATUS_DISABLED, Text({sentence_if_disabled()})};
  if (hooks() != nullptr) return hooks()->find_status();

  std::size_t usable = 0;
  Text cause({loaded().platforms.is_empty() ? loaded().why_no_platform.c_str() : ""});
  for (const Owned<Platform>& platform : loaded().platforms) {
    const Devices* const devices = list_devices(*platform);
    if (devices == nullptr) return {CLSHIM_STATUS_LOADING};
    if (devices->all.is_empty() && cause.is_empty()) cause = Text({"the driver ", platform->name, " has no devices"});
    for (const Device& device : devices->all) {
      if (is_device_available(platform->without_devices.native.clGetDeviceInfo, device.id)) ++usable;
    }
  }
  return status_from_counts(loaded().source.origin, loaded().platforms.size(), usable, cause);
}

// Null while drivers are still starting, and without memory.
const Status* final_status() {
  if (!load()) return nullptr;
  if (const Status* known = kept_status) return known;
  const MemoryWatch memory;
  Owned<Status> found = make<Status>(find_status());
  if (memory.has_run_out() || found->code == CLSHIM_STATUS_LOADING) return kept_status;
  const Status* none_yet = nullptr;
  if (!kept_status.compare_exchange_strong(none_yet, found.get())) return kept_status;
  const bool is_as_wished = found->code == CLSHIM_STATUS_READY || found->code == CLSHIM_STATUS_DISABLED;
  log(is_as_wished ? CLSHIM_LOG_INFO : CLSHIM_LOG_WARN, {found->sentence});
  return found.release();
}

bool are_drivers_starting() {
  return phase() == Phase::loading || (phase() == Phase::ready && !are_all_devices_listed());
}

}  // namespace

clshim_status status_code() {
  if (const Status* status = final_status()) return status->code;
  return are_drivers_starting() ? CLSHIM_STATUS_LOADING : CLSHIM_STATUS_FAILED;
}

const char* status_sentence() {
  if (const Status* status = final_status()) return status->sentence.c_str();
  return are_drivers_starting() ? "OpenCL is not available yet: it was called while it is being loaded."
                                : "OpenCL is not available: loading it was cut short, as by a lack of memory.";
}

void log_status_if_known() {
  if (is_logged(CLSHIM_LOG_WARN) && phase() == Phase::ready && are_all_devices_listed()) final_status();
}

Status status_from_counts(Origin origin, std::size_t platforms, std::size_t usable_devices, std::string_view cause) {
  if (usable_devices > 0) {
    char count[16];
    std::snprintf(count, sizeof count, "%u", static_cast<unsigned>(usable_devices));
    const char* const noun = usable_devices == 1 ? " device." : " devices.";
    return {CLSHIM_STATUS_READY, Text({"OpenCL is available, with ", count, noun})};
  }
  const auto not_available = [&](clshim_status code, std::string_view general_cause) {
    return Status{code, escaped(Text({"OpenCL is not available: ", cause.empty() ? general_cause : cause, "."}))};
  };
  if (platforms > 0)
    return not_available(CLSHIM_STATUS_NO_DEVICE, "the installed drivers found no device that they support");
  if (origin != Origin::none) return not_available(CLSHIM_STATUS_NO_PLATFORM, "no OpenCL driver is installed");
  return not_available(CLSHIM_STATUS_NO_LIBRARY, "no OpenCL library or driver is installed");
}

const char* sentence_if_disabled() {
  return os::read_variable("CLSHIM_DISABLE").is_empty()
             ? "OpenCL is turned off by a setting of the application."
             : "OpenCL is turned off, by a setting of the application or by CLSHIM_DISABLE.";
}

}  // namespace clshim_impl::core
