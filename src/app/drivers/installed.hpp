// What was opened, once it serves this process.
#pragma once

#include "app/drivers/open.hpp"

namespace clshim_impl::drivers {

// Call it once. `observer` follows the listing of devices from now on.
void install(std::unique_ptr<Opened> opened, Observer& observer);
bool is_installed();
Observer& installed_observer();

const Subject& subject_of(const core::Platform& platform);

// The core's hook around the listing of devices.
void list_devices_observed(core::Platform& platform, Work work);

// Reports whether a platform whose devices are listed has any, and a version that cannot be read.
void report_on_devices(const core::Platform& platform, Observer& observer);

}  // namespace clshim_impl::drivers
