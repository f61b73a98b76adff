// A platform is known in two stages. Loading asks it about itself. Its devices are listed only when a call needs them,
// because many drivers only really start then.
#pragma once

#include "core/base/lock.hpp"
#include "core/driver.hpp"
#include "core/library.hpp"

namespace clshim_impl::core {

struct Device {
  cl_device_id id;
  const Driver* driver;
};

struct Devices {
  List<Device> all;
  List<Owned<Driver>> drivers;  // at least one; devices that are alike share theirs
  bool is_given_up = false;     // the driver failed while it listed them, and is not asked again
};

struct Platform {
  const Source& source;
  FoundPlatform found;
  VersionSettings settings;

  Text name = {};
  Text reported_version = {};
  Text extensions = {};
  Text icd_suffix = {};
  Version version = kOldestVersion;               // of the functions that it is taken to have
  Version least_device_version = kOldestVersion;  // likewise, whatever the devices report
  void* const* table = nullptr;                   // its dispatch table, or null where handles are opaque
  std::size_t table_length = 0;                   // the slots that may be read

  Driver without_devices = {};                   // serves calls until the devices are listed
  std::atomic<const Devices*> devices{nullptr};  // null until then
  os::Lock listing = {};
};

// Null without memory.
Owned<Platform> describe_platform(const Source& source, const FoundPlatform& found, VersionSettings settings);

// The version whose functions a device is taken to have.
Version version_of_device(const Platform& platform, std::string_view reported);

// Empty where a layer or opaque handles conceal it.
Text file_of_driver(const Platform& platform);

// Lists the platform's devices, unless that has been done. Null if it cannot be done now: this call comes from inside a
// driver's listing, or another thread is listing them.
const Devices* list_devices(Platform& platform, bool waits_for_other_thread = true);

// From now on the platform has no devices.
void give_up_on(Platform& platform);

}  // namespace clshim_impl::core
