// The second stage: a platform's devices, and what each can do.
#include "core/base/query.hpp"
#include "core/hooks.hpp"
#include "core/loading.hpp"
#include "core/log.hpp"
#include "core/routes.hpp"
#include "core/status.hpp"
#include "core/turns.hpp"

namespace clshim_impl::core {
namespace {

// Returns the one that devices like this share.
const Driver* add_driver(const Platform& platform, Version version, const Text& extensions, Devices& devices) {
  Owned<Driver> driver = make<Driver>();
  if (driver == nullptr) return nullptr;
  driver->find_functions(platform, version, extensions);
  for (const Owned<Driver>& known : devices.drivers) {
    if (known->is_like(*driver)) return known.get();
  }
  const Driver* const added = driver.get();
  return devices.drivers.add(std::move(driver)) ? added : nullptr;
}

Owned<Devices> describe_devices(const Platform& platform, const List<cl_device_id>& ids) {
  Owned<Devices> devices = make<Devices>();
  if (devices == nullptr) return nullptr;
  const auto get_info = platform.without_devices.native.clGetDeviceInfo;
  for (cl_device_id id : ids) {
    const Version version = version_of_device(platform, query_text(get_info, id, CL_DEVICE_VERSION));
    const Text extensions({platform.extensions, " ", query_text(get_info, id, CL_DEVICE_EXTENSIONS)});
    devices->all.add({id, add_driver(platform, version, extensions, *devices)});
  }
  if (ids.is_empty()) add_driver(platform, platform.version, platform.extensions, *devices);
  for (const Owned<Driver>& driver : devices->drivers) {
    for (cl_device_id id : ids) driver->root_devices.add(id);
  }
  return devices;
}

void keep_unless_late(Platform& platform, Owned<Devices> devices) {
  const Devices* none_yet = nullptr;
  if (platform.devices.compare_exchange_strong(none_yet, devices.get())) static_cast<void>(devices.release());
}

enum class Keep { any_list, only_an_empty_list };

void ask_driver_for_devices(Platform& platform, Keep keep, bool is_only_thread) {
  const MemoryWatch memory;
  const Driver& driver = platform.without_devices;
  const auto get_ids = driver.has(Fn::clGetDeviceInfo) ? driver.native.clGetDeviceIDs : nullptr;
  const auto ids = query_handles<cl_device_id>(get_ids, platform.found.id, cl_device_type{CL_DEVICE_TYPE_ALL});
  // PoCL, for one, tells a second thread that it has no devices while the first is still starting them.
  if (ids.is_empty() ? !is_only_thread : keep == Keep::only_an_empty_list) return;
  Owned<Devices> devices = describe_devices(platform, ids);
  if (!memory.has_run_out()) keep_unless_late(platform, std::move(devices));
}

void list_in_turn(Platform& platform, Keep keep, bool waits_for_other_thread) {
  // A driver may take long to start from a cold disk. Without hooks, though, the other thread may have left the driver
  // by an exception, and would never end its turn.
  const std::chrono::seconds patience(!waits_for_other_thread ? 0 : hooks() != nullptr ? 30 : 1);
  Turn& turn = listing_turn();
  const auto work = [&] {
    const bool is_only_thread = turn.begin(platform.listing, patience);
    if (platform.devices == nullptr && (is_only_thread || waits_for_other_thread)) {
      enter_driver([&] { ask_driver_for_devices(platform, keep, is_only_thread); });
    }
    turn.end();
  };
  if (hooks() != nullptr) return hooks()->list_devices(platform, work);
  log(CLSHIM_LOG_DEBUG, {"about to list devices: driver ", platform.name});
  work();
}

// If the drivers have all been started already, asking them is free. A platform without devices then needs no gate.
void find_empty_platforms() {
  if (!loaded().has_started_every_driver.exchange(false)) return;
  for (const Owned<Platform>& platform : loaded().platforms) {
    if (platform->devices == nullptr) list_in_turn(*platform, Keep::only_an_empty_list, false);
  }
}

}  // namespace

const Devices* list_devices(Platform& platform, bool waits_for_other_thread) {
  if (platform.devices != nullptr || listing_turn().is_under_way()) return platform.devices;
  list_in_turn(platform, Keep::any_list, waits_for_other_thread);
  if (platform.devices == nullptr) return nullptr;
  find_empty_platforms();
  improve_routes();
  log_status_if_known();
  return platform.devices;
}

void give_up_on(Platform& platform) {
  const MemoryWatch memory;
  Owned<Devices> none = make<Devices>();
  if (none == nullptr) return;
  none->is_given_up = true;
  add_driver(platform, platform.version, Text(), *none);
  if (!memory.has_run_out()) keep_unless_late(platform, std::move(none));
}

}  // namespace clshim_impl::core
