// A platform is known in two stages: by what it says of itself, and, once they are needed, by its devices.
#pragma once

#include <memory>

#include "core/dispatch/capabilities.hpp"
#include "core/library/implementation.hpp"

namespace clshim_core::dispatch {

// What all platforms share.
struct Config {
  library::Implementation implementation;
  library::OwnCode own;
  VersionSettings versions;
  bool is_in_shared_object = !os::own_shared_object().empty();
};

struct Device {
  cl_device_id id;
  std::string version_text;
  std::string extensions;
  Version version;  // of the functions that it is taken to have
  bool is_available;
  const Capabilities* capabilities;
};

struct Devices {
  std::vector<Device> all;
  std::vector<std::unique_ptr<Capabilities>> classes;  // at least one; devices that are alike share theirs
  std::unique_ptr<Finding> thrown;  // the exception that ended the listing; the driver is then not asked again
};

struct Platform {
  Platform(const Config& shared, const library::FoundPlatform& origin);
  ~Platform();

  std::string text(cl_platform_info query) const;

  const Config& config;
  library::FoundPlatform found;
  std::string name;
  std::string version_text;
  std::string extensions;
  std::string icd_suffix;
  Version version = kOldestVersion;               // of the functions that it is taken to have
  Version least_device_version = kOldestVersion;  // likewise, whatever the devices report
  void* const* table = nullptr;                   // null where handles are opaque
  std::size_t table_length = 0;                   // the slots that may be read
  std::unique_ptr<Capabilities> without_devices;

  std::atomic<bool> is_empty{false};             // as far as is known
  std::atomic<const Devices*> devices{nullptr};  // until they are examined
};

// Lists the platform's devices and finds out what each can do, unless that has been done. Null if it cannot be done
// now: this thread is inside a driver's listing, or another thread is and this one does not wait for it to end.
const Devices* examine(Platform& platform, Observer& observer, bool may_wait = true) noexcept;

// GPUs, CPUs and all devices, as ocl-icd counts them to sort platforms.
std::array<cl_uint, 3> count_devices(Platform& platform, Observer& observer);

// Reports whether it has devices, and a version that cannot be read.
void judge(const Platform& platform, const Devices& devices, Observer& observer);

}  // namespace clshim_core::dispatch
