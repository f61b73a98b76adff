#include "core/loading.hpp"

#include <cstdint>
#include <cstdio>

#include "core/dispatch.hpp"

#ifdef _MSC_VER
#include <malloc.h>
#define CLSHIM_ALLOCA _alloca
#else
#define CLSHIM_ALLOCA __builtin_alloca
#endif

namespace clshim_impl::core {

// ---- The order of loading ----

namespace {

// Loading calls the dynamic linker, the log callback and drivers, and any of those may be waiting for a thread that is
// waiting for OpenCL. So a thread waits only this long for another to load, and then loads too.
constexpr std::chrono::seconds kWaitForOtherThread{1};

os::Lock loading_lock;
std::atomic<Phase> current_phase{Phase::waiting};
std::atomic<Loaded*> installed{nullptr};

void change_phase(Phase from, Phase to) { current_phase.compare_exchange_strong(from, to); }

Text describe_outcome(const char* name, LibraryOutcome outcome, const char* detail) {
  const Text subject = *name != '\0' ? Text({"the library ", name}) : Text({"the application's resolver"});
  if (outcome == LibraryOutcome::not_opened) return Text({subject, " cannot be loaded: ", detail});
  if (outcome == LibraryOutcome::lacks_function) return Text({subject, " does not provide ", detail});
  return Text({subject, outcome == LibraryOutcome::ok ? " works" : " found no OpenCL driver"});
}

void open_source(Loaded& result) {
  const auto take_step = [](LibraryStep step, const char* name, Work work) {
    log(CLSHIM_LOG_DEBUG, {"about to ", step == LibraryStep::load ? "load" : "list platforms", ": library ", name});
    enter_driver(work);
    return true;
  };
  const auto on_outcome = [&](const char* name, const char* /*file*/, LibraryOutcome outcome, const char* detail) {
    Text clause = describe_outcome(name, outcome, detail);
    log(CLSHIM_LOG_INFO, {clause});
    const bool says_more = outcome != LibraryOutcome::not_opened && result.source.origin == Origin::none;
    if (result.why_no_platform.is_empty() || says_more) result.why_no_platform = std::move(clause);
  };

  // The user's library wins over the application's resolver, and that over the application's library.
  Text chosen = trusted_variable_of("library");
  if (chosen.is_empty() && resolver().function != nullptr) {
    return open_resolver(result.source, resolver(), {take_step, on_outcome});
  }
  if (os::is_fully_static()) {
    result.why_no_platform = Text({"the program is linked fully statically, so it cannot load drivers"});
    return;
  }
  if (chosen.is_empty()) chosen = Text({unquoted(option("library"))});
  Search search;
  search.is_explicit = !chosen.is_empty();
  if (search.is_explicit) search.names.add(chosen.c_str());
  const char* const defaults = search.is_explicit ? "" : default_library_names(os::kFamily);
  for (const char* name = defaults; *name != '\0'; name = next_packed(name)) search.names.add(name);
  const Text systems_own = search.is_explicit ? Text() : os::systems_own_library();
  if (!systems_own.is_empty()) search.names.add(systems_own.c_str());
  open_library(result.source, std::move(search), {take_step, on_outcome});
}

void load_library() {
  const MemoryWatch memory;
  const Settings settings = read_settings(true);
  set_log_level(settings.log);
  Owned<Loaded> result = make<Loaded>();
  if (result == nullptr) return;
  result->is_disabled = settings.disable;
  if (!settings.disable) open_source(*result);
  for (const FoundPlatform& found : result->source.platforms) {
    enter_driver([&] { result->platforms.add(describe_platform(result->source, found, settings.versions)); });
  }
  result->may_look_for_empty_platforms = !result->source.is_behind_layer && is_sorted_by_devices(result->source);
  if (memory.has_run_out()) return;
  install(std::move(result));
  start_serving_calls();
}

// As in ocl-icd, there is no default platform if the variable holds a bad number.
Platform* choose_default_platform(const Loaded& result) {
  const std::size_t count = result.platforms.size();
  const Text chosen = result.source.follows_ocl_icd ? os::read_variable("OCL_ICD_DEFAULT_PLATFORM") : Text();
  const std::uint64_t index = chosen.is_empty() ? 0 : parse_number(trim(chosen)).value_or(count);
  return index < count ? result.platforms[static_cast<std::size_t>(index)].get() : nullptr;
}

void log_what_was_loaded() {
  if (!is_logged(CLSHIM_LOG_INFO)) return;
  const Source& source = loaded().source;
  if (source.origin == Origin::none) return log(CLSHIM_LOG_INFO, {"nothing was loaded"});
  const char* const supplier = source.origin == Origin::resolver ? "the application's resolver" : source.file.c_str();
  for (const Owned<Platform>& platform : loaded().platforms) {
    const Text from = source.is_direct() ? file_of_driver(*platform) : Text({supplier});
    log(CLSHIM_LOG_INFO, {"loaded the platform ", platform->name, " from ", from});
  }
  if (loaded().platforms.is_empty()) log(CLSHIM_LOG_INFO, {"loaded no platform from ", supplier});
  for (const Function& function : kFunctions) {
    if (source.origin == Origin::library && get(source.exports, function.id) == nullptr) {
      log(CLSHIM_LOG_DEBUG, {supplier, " lacks ", function.name()});
    }
  }
}

}  // namespace

bool load() {
  if (phase() == Phase::ready) return true;
  Turn& turn = loading_turn();
  if (turn.is_under_way()) return false;
  begin_loading();
  turn.begin(loading_lock, kWaitForOtherThread);
  if (phase() != Phase::ready) hooks() != nullptr ? hooks()->load() : load_library();
  change_phase(Phase::loading, Phase::failed);
  turn.end();
  return phase() == Phase::ready;
}

void begin_loading() {
  os::pin_own_shared_object();  // nothing is ever freed, and drivers may call back at any time
  freeze_options();
  change_phase(Phase::waiting, Phase::loading);
  change_phase(Phase::failed, Phase::loading);
}

bool install(Owned<Loaded> result) {
  const Source& source = result->source;
  const auto has_table = [](const Owned<Platform>& platform) { return platform->table != nullptr; };
  result->default_platform = choose_default_platform(*result);
  result->can_read_handles = std::all_of(result->platforms.begin(), result->platforms.end(), has_table);
  result->may_outlive_library = result->can_read_handles && source.origin == Origin::library &&
                                source.shuts_down_at_exit && result->is_in_shared_object;
  Loaded* none_yet = nullptr;
  return installed.compare_exchange_strong(none_yet, result.get()) && result.release() != nullptr;
}

void start_serving_calls() {
  publish_routes();
  if (current_phase.exchange(Phase::ready) == Phase::ready) return;
  log_what_was_loaded();
  log_status_if_known();
}

Phase phase() { return current_phase; }

bool is_installed() { return installed != nullptr; }

Loaded& loaded() { return *installed; }

bool are_all_devices_listed() {
  const auto is_listed = [](const Owned<Platform>& platform) { return platform->devices != nullptr; };
  return std::all_of(loaded().platforms.begin(), loaded().platforms.end(), is_listed);
}

bool is_sorted_by_devices(const Source& source) {
  return source.follows_ocl_icd && source.platforms.size() > 1 &&
         std::string_view(os::read_variable("OCL_ICD_PLATFORM_SORT")) != "none";
}

// ---- Turns ----

namespace {

thread_local Turn loading_of_thread;
thread_local Turn listing_of_thread;
thread_local std::uintptr_t driver_entered_at = 0;  // a position on the stack, or 0 outside drivers

// The stack grows downwards, so a call from inside the driver is below the place where we entered it. One that is not
// shows that the driver was left without returning.
void end_abandoned_turns() {
  if (driver_entered_at == 0 || reinterpret_cast<std::uintptr_t>(CLSHIM_ALLOCA(1)) < driver_entered_at) return;
  listing_of_thread.end();
  loading_of_thread.end();
}

}  // namespace

bool Turn::begin(os::Lock& lock, std::chrono::milliseconds patience) {
  is_under_way_ = true;
  earlier_cancellation_ = os::put_off_cancellation();
  held_ = lock.try_lock_for(patience) ? &lock : nullptr;
  return held_ != nullptr;
}

void Turn::end() {
  if (held_ != nullptr) std::exchange(held_, nullptr)->unlock();
  if (std::exchange(is_under_way_, false)) os::resume_cancellation(earlier_cancellation_);
  driver_entered_at = 0;
}

Turn& loading_turn() {
  end_abandoned_turns();
  return loading_of_thread;
}

Turn& listing_turn() {
  end_abandoned_turns();
  return listing_of_thread;
}

void enter_driver(Work work) {
  // With this gap, a later call still counts as outside the driver if it comes from a somewhat deeper function.
  constexpr std::size_t kGap = 1024;
  driver_entered_at = reinterpret_cast<std::uintptr_t>(CLSHIM_ALLOCA(kGap));
  work();
  driver_entered_at = 0;
}

// ---- The status ----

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
      if (is_device_available(platform->platform_routes.native.clGetDeviceInfo, device.id)) ++usable;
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
