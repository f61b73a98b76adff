// Getting to know a platform, in two stages.
#include "core/platform.hpp"

#include "core/dispatch.hpp"
#include "core/loading.hpp"

namespace clshim_impl::core {
namespace {

// ---- Known oddities of drivers ----

bool is_named(const Platform& platform, std::string_view name) { return name == platform.name.c_str(); }

// Before version 7.0 it ends the process; since then it fails.
bool pocl_lacks_wait_for_events(const Platform& platform) { return is_named(platform, "Portable Computing Language"); }

bool pocl_maps_in_place(const Platform& platform, Pointer<Fn::clGetDeviceInfo> get_info, cl_device_id device) {
  return is_named(platform, "Portable Computing Language") &&
         (query_value<cl_device_type>(get_info, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

// The runtimes of Xilinx, Altera and Intel for their cards report OpenCL 1.0, which is all that they pass the tests of.
bool is_for_fpga(const Platform& platform) {
  return is_named(platform, "Xilinx") || contains(platform.reported_version, " SDK for OpenCL") ||
         contains(platform.name, " SDK for OpenCL");
}

// Drivers written for OpenCL 1.2 leave the old call null or unfinished, and the barrier means the same.
bool neglects_wait_for_events(const RouteTable& driver) {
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

const char* quirk_that_forbids(Fn function, const Platform& platform, const RouteTable& driver) {
  if (function != Fn::clEnqueueWaitForEvents) return nullptr;
  if (pocl_lacks_wait_for_events(platform)) return "quirk: PoCL does not implement it";
  return neglects_wait_for_events(driver) ? "quirk: drivers for OpenCL 1.2 and later neglect it" : nullptr;
}

namespace {

// Raises the versions of a platform that has more than it reports. It needs the platform's name, version and table.
void apply_version_quirks(Platform& platform) {
  if (is_for_fpga(platform)) {
    raise_versions(platform, 120, 120);
    platform.may_have_up_to = 200;  // such as pipes and shared memory
  }
  // Clover reports the last version that it supports completely.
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

// ---- The platform ----
// The first stage: what a platform says of itself.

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

// A table may be short, so a slot that points to code proves nothing. One that holds the driver's own export of that
// function's name does.
void follow_exports(Platform& platform) {
  const Text file = platform.version < kVersionIfUnreadable ? file_of_driver(platform) : Text();
  void* const driver = file.is_empty() ? nullptr : os::loaded_library(file.c_str());
  const Version known = platform.version;
  for (const Function& function : kFunctions) {
    void* const exported = driver != nullptr && function.is_core() && function.since > known
                               ? os::library_symbol(driver, function.name())
                               : nullptr;
    if (exported == nullptr || !os::is_readable(platform.table + function.slot) ||
        platform.table[function.slot] != exported)
      continue;
    platform.version = std::max<Version>(platform.version, function.since);
    platform.table_length = std::max<std::size_t>(platform.table_length, function.slot + 1U);
  }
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
  platform.table_length =
      plausible_length(platform.table, certain, table_length_of(std::max(platform.version, platform.may_have_up_to)));
  if (!reported && platform.settings.assumed == 0) platform.version = newest_version_in_table(platform);
  if (platform.settings.assumed == 0) follow_exports(platform);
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
  platform->platform_routes.find_functions(*platform, platform->reported_version, "");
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

namespace {

// ---- Its devices ----
// The second stage: a platform's devices, and what each can do.

thread_local Turn listing_turn;

// Returns an existing route table if an equal one exists. Without a device, the platform stands in.
const RouteTable* add_route_table(const Platform& platform, cl_device_id device, Devices& devices) {
  Owned<RouteTable> routes = make<RouteTable>();
  if (routes == nullptr) return nullptr;
  const auto get_info = device != nullptr ? platform.platform_routes.native.clGetDeviceInfo : nullptr;
  const Text version =
      device != nullptr ? query_text(get_info, device, CL_DEVICE_VERSION) : platform.reported_version.copy();
  routes->find_functions(platform, version,
                         Text({platform.extensions, " ", query_text(get_info, device, CL_DEVICE_EXTENSIONS)}));
  routes->maps_in_place = routes->version < 110 && pocl_maps_in_place(platform, get_info, device);
  for (const Owned<RouteTable>& known : devices.tables) {
    if (known->is_like(*routes)) return known.get();
  }
  const RouteTable* const added = routes.get();
  return devices.tables.add(std::move(routes)) ? added : nullptr;
}

Owned<Devices> describe_devices(const Platform& platform, const List<cl_device_id>& ids) {
  Owned<Devices> devices = make<Devices>();
  if (devices == nullptr) return nullptr;
  for (cl_device_id id : ids) devices->all.add({id, add_route_table(platform, id, *devices)});
  if (ids.is_empty()) add_route_table(platform, nullptr, *devices);
  for (const Owned<RouteTable>& routes : devices->tables) {
    for (cl_device_id id : ids) routes->root_devices.add(id);
  }
  return devices;
}

// Of several threads that list side by side, the first to finish counts.
void store_devices(Platform& platform, Owned<Devices> devices, bool replaces_others = false) {
  const Devices* earlier = replaces_others ? platform.devices.load() : nullptr;
  if (!platform.devices.compare_exchange_strong(earlier, devices.get())) return;
  static_cast<void>(devices.release());
  if (is_installed()) add_shortcut(platform);
}

enum class Keep { any_list, only_an_empty_list };

void ask_driver_for_devices(Platform& platform, Keep keep, bool is_only_thread) {
  const MemoryWatch memory;
  const unsigned restarts = listing_turn.restarts();
  const RouteTable& routes = platform.platform_routes;
  const auto get_ids = routes.has(Fn::clGetDeviceInfo) ? routes.native.clGetDeviceIDs : nullptr;
  const auto ids = query_handles<cl_device_id>(get_ids, platform.found.id, cl_device_type{CL_DEVICE_TYPE_ALL});
  // PoCL, for one, tells a second thread that it has no devices while the first is still starting them.
  if (ids.is_empty() && !is_only_thread) return;
  if (!ids.is_empty() && keep == Keep::only_an_empty_list) return;
  Owned<Devices> devices = describe_devices(platform, ids);
  if (!memory.has_run_out()) store_devices(platform, std::move(devices), listing_turn.restarts() != restarts);
}

void list_in_turn(Platform& platform, Keep keep, bool waits_for_other_thread) {
  // A driver may take long to start from a cold disk. Without hooks, though, the other thread may have left the driver
  // by an exception, and would never end its turn.
  const std::chrono::seconds patience(!waits_for_other_thread ? 0 : hooks() != nullptr ? 30 : 1);
  const auto work = [&] {
    const bool is_only_thread = listing_turn.begin(platform.listing, patience);
    if (platform.devices == nullptr && (is_only_thread || waits_for_other_thread)) {
      listing_turn.enter_driver([&] { ask_driver_for_devices(platform, keep, is_only_thread); });
    }
    listing_turn.end();
  };
  if (hooks() != nullptr) {
    hooks()->list_devices(platform, work);
    listing_turn.end();  // in case it has caught an exception
  } else {
    log(CLSHIM_LOG_DEBUG, {"about to list devices: driver ", platform.name});
    work();
  }
}

// If the drivers have all been started already, asking them is free. A platform without devices then needs no gate.
void find_empty_platforms() {
  if (!loaded().may_look_for_empty_platforms.exchange(false)) return;
  for (const Owned<Platform>& platform : loaded().platforms) {
    if (platform->devices == nullptr) list_in_turn(*platform, Keep::only_an_empty_list, false);
  }
}

}  // namespace

const Devices* list_devices(Platform& platform, bool waits_for_other_thread) {
  const bool may_begin = !listing_turn.is_under_way() || (waits_for_other_thread && listing_turn.may_begin_again());
  if (platform.devices != nullptr || !may_begin) return platform.devices;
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
  add_route_table(platform, nullptr, *none);
  if (!memory.has_run_out()) store_devices(platform, std::move(none));
}

}  // namespace clshim_impl::core
