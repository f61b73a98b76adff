#include "core/loading.hpp"

#include <cstdio>

#include "core/dispatch.hpp"

namespace clshim_impl::core {
namespace {

// ---- The order of loading ----

// Loading calls the dynamic linker, the log callback and drivers, and any of those may be waiting for a thread that is
// waiting for OpenCL. So a thread waits only this long for another to load, and then loads too.
constexpr std::chrono::seconds kWaitForOtherThread{1};

os::Lock loading_lock;
os::Lock installing;
thread_local Turn loading_turn;
std::atomic<Phase> current_phase{Phase::waiting};
std::atomic<Loaded*> installed{nullptr};

void change_phase(Phase from, Phase to) { current_phase.compare_exchange_strong(from, to); }

Text describe_outcome(const char* name, LibraryOutcome outcome, const char* detail) {
  const Text subject = *name != '\0' ? Text({"the library ", name}) : Text({"the application's resolver"});
  if (outcome == LibraryOutcome::not_opened) return Text({subject, " cannot be loaded: ", detail});
  if (outcome == LibraryOutcome::lacks_function) return Text({subject, " does not provide ", detail});
  return Text({subject, outcome == LibraryOutcome::ok ? " works" : " found no OpenCL driver"});
}

// Without libclshim, the steps only log, and keep the reason for the status.
class PlainSteps final : public LoadingSteps {
 public:
  bool take_step(LoadingStep step, const char* name, Work work) override {
    if (step != LoadingStep::describe_platform)
      log(CLSHIM_LOG_DEBUG, {"about to ", step == LoadingStep::load ? "load" : "list platforms", ": library ", name});
    step == LoadingStep::load ? work() : loading_turn.enter_driver(work);  // no exception leaves the dynamic linker
    return true;
  }

  void on_outcome(const char* name, const char* /*file*/, LibraryOutcome outcome, const char* detail) override {
    Text clause = describe_outcome(name, outcome, detail);
    log(CLSHIM_LOG_INFO, {clause});
    if (reason_.is_empty() || outcome > furthest_) reason_ = std::move(clause);
    furthest_ = std::max(furthest_, outcome);
  }

  void once_opened(Loaded& result) override {
    const bool is_static = reason_.is_empty() && os::is_fully_static();
    result.why_no_platform =
        is_static ? Text({"the program is linked fully statically, so it cannot load drivers"}) : std::move(reason_);
  }

 private:
  Text reason_;
  LibraryOutcome furthest_ = LibraryOutcome::not_opened;
};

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
  if (loading_turn.is_under_way() && !loading_turn.may_begin_again()) return false;
  os::pin_own_shared_object();  // nothing is ever freed, and drivers may call back at any time
  freeze_options();
  change_phase(Phase::waiting, Phase::loading);
  change_phase(Phase::failed, Phase::loading);
  loading_turn.begin(loading_lock, kWaitForOtherThread);
  PlainSteps steps;
  if (phase() != Phase::ready) hooks() != nullptr ? hooks()->load() : load_with(steps);
  change_phase(Phase::loading, Phase::failed);
  loading_turn.end();
  return phase() == Phase::ready;
}

void load_with(LoadingSteps& steps) {
  const MemoryWatch memory;
  const unsigned restarts = loading_turn.restarts();
  Settings settings = read_settings();
  const bool is_disabled = settings.disable;
  set_log_level(settings.log);
  warn_of_ignored_variables();

  Owned<Loaded> result = open(steps.plan(std::move(settings)), steps);
  if (memory.has_run_out()) return;
  result->is_disabled = is_disabled;
  if (const os::Locked locked(installing); !is_installed() || loading_turn.restarts() != restarts) {
    install(std::move(result));
    steps.once_installed();
  }

  publish_routes();
  if (current_phase.exchange(Phase::ready) == Phase::ready) return;
  log_what_was_loaded();
  log_status_if_known();
}

Search search_for(const Settings& settings) {
  Search search{settings.versions};
  if (settings.disable) return search;
  search.resolver = settings.resolver;
  if (settings.resolver.function != nullptr || os::is_fully_static()) return search;
  search.is_explicit = !settings.library.is_empty();
  if (search.is_explicit) {
    search.libraries.add(settings.library.copy());
  } else {
    search.libraries = default_libraries();
  }
  return search;
}

Owned<Loaded> open(Search search, LoadingSteps& steps) {
  Owned<Loaded> result = make<Loaded>();
  if (result == nullptr) return nullptr;
  Source& source = result->source;
  const VersionSettings versions = search.versions;
  if (search.resolver.function != nullptr) {
    open_resolver(source, search.resolver, steps);
  } else {
    open_library(source, std::move(search), steps);
  }
  for (const FoundPlatform& found : source.platforms) {
    steps.take_step(LoadingStep::describe_platform, source.file.c_str(),
                    [&] { add_platform(*result, found, versions); });
  }
  result->may_look_for_empty_platforms = !source.is_behind_layer && is_sorted_by_devices(source);
  steps.once_opened(*result);

  const auto has_table = [](const Owned<Platform>& platform) { return platform->table != nullptr; };
  result->default_platform = choose_default_platform(*result);
  result->can_read_handles = std::all_of(result->platforms.begin(), result->platforms.end(), has_table);
  result->may_outlive_library = result->can_read_handles && !result->platforms.is_empty() &&
                                source.origin == Origin::library && source.shuts_down_at_exit &&
                                os::is_in_shared_object();
  return result;
}

void add_platform(Loaded& result, const FoundPlatform& found, VersionSettings versions) {
  if (Owned<Platform> platform = describe_platform(result.source, found, versions))
    result.platforms.add(std::move(platform));
}

void install(Owned<Loaded> result) { installed = result.release(); }

Phase phase() { return current_phase; }

bool is_loading_unfinished() { return loading_turn.is_inside_driver(); }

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

// The limit ends a circle, where a driver calls us each time that we call it.
bool Turn::may_begin_again() const {
  constexpr unsigned kMostRestarts = 4;
  return is_inside_driver_ && restarts_ < kMostRestarts;
}

bool Turn::begin(os::Lock& lock, std::chrono::milliseconds patience) {
  if (is_under_way_) ++restarts_;
  end();
  is_under_way_ = true;
  earlier_cancellation_ = os::put_off_cancellation();
  held_ = lock.try_lock_for(patience) ? &lock : nullptr;
  return held_ != nullptr;
}

void Turn::end() {
  if (held_ != nullptr) std::exchange(held_, nullptr)->unlock();
  if (std::exchange(is_under_way_, false)) os::resume_cancellation(earlier_cancellation_);
  is_inside_driver_ = false;
}

void Turn::enter_driver(Work work) {
  is_inside_driver_ = hooks() == nullptr;  // libclshim catches exceptions, and so leaves no doubt
  work();
  is_inside_driver_ = false;
}

namespace {

// ---- The status ----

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
