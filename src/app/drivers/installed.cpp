#include "app/drivers/installed.hpp"

#include "app/drivers/routes.hpp"
#include "app/os/host_state.hpp"
#include "core/log.hpp"
#include "core/routes.hpp"
#include "core/turns.hpp"
#include "kit/exceptions.hpp"
#include "kit/queries.hpp"

namespace clshim_impl::drivers {
namespace {

Opened* installed_result = nullptr;
Observer* observer_of_listing = nullptr;

void report_unreadable_version(const core::Platform& platform, Observer& observer) {
  const auto is_reported = [&](const std::string& version, Verdict verdict) {
    if (parse_reported_version(version)) return false;
    observer.found(subject_of(platform), verdict, Step::list_devices, {{"version", version}});
    return true;
  };
  if (is_reported(platform.reported_version.c_str(), Verdict::unreadable_version)) return;
  for (const core::Device& device : platform.devices.load()->all) {
    const std::string version =
        query_text(platform.without_devices.native.clGetDeviceInfo, device.id, CL_DEVICE_VERSION);
    if (is_reported(version, Verdict::unreadable_device_version)) return;
  }
}

}  // namespace

void install(std::unique_ptr<Opened> opened, Observer& observer) {
  observer_of_listing = &observer;
  core::install(std::move(opened->loaded));
  for (const Function& function : kFunctions) update_route(function.id, core::best_route(function.id));
  installed_result = opened.release();
}

bool is_installed() { return installed_result != nullptr; }

Observer& installed_observer() { return *observer_of_listing; }

const Subject& subject_of(const core::Platform& platform) { return installed_result->notes_on(platform).subject; }

void list_devices_observed(core::Platform& platform, Work work) {
  const os::HostState host_state;
  try {
    installed_result->take_listing_step(platform, work, installed_observer());
    core::listing_turn().end();  // if the driver has thrown
    const core::Devices* const devices = platform.devices;
    if (devices == nullptr || devices->is_given_up || installed_result->notes_on(platform).is_listed.exchange(true))
      return;
    add_shortcut(platform);
    if (is_logged(CLSHIM_LOG_WARN)) report_on_devices(platform, installed_observer());
  } catch (const std::exception&) {  // without memory, calls are served as the platform's version allows
    note_caught_exception();
    core::listing_turn().end();
  }
}

void report_on_devices(const core::Platform& platform, Observer& observer) {
  if (const Finding* exception = installed_result->notes_on(platform).exception) return observer.on_finding(*exception);
  if (platform.settings.assumed == 0) report_unreadable_version(platform, observer);
  const bool is_empty = platform.devices.load()->all.is_empty();
  observer.found(subject_of(platform), is_empty ? Verdict::no_devices : Verdict::provides,
                 is_empty ? Step::list_devices : Step::none, {{"platform", platform.name}});
}

}  // namespace clshim_impl::drivers
