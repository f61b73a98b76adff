#include "core/loading.hpp"

#include "core/hooks.hpp"
#include "core/log.hpp"
#include "core/routes.hpp"
#include "core/status.hpp"
#include "core/turns.hpp"

namespace clshim_impl::core {
namespace {

// Loading calls the dynamic linker, the log callback and drivers, and any of those may be waiting for a thread that is
// waiting for OpenCL. So a thread waits only this long for another to load, and then loads too.
constexpr std::chrono::seconds kWaitForOtherThread{1};

os::Lock loading_lock;
std::atomic<Phase> current_phase{Phase::waiting};
std::atomic<Loaded*> installed{nullptr};

void change_phase(Phase from, Phase to) { current_phase.compare_exchange_strong(from, to); }

Text describe_outcome(const char* name, Outcome outcome, const char* detail) {
  const Text subject = *name != '\0' ? Text({"the library ", name}) : Text({"the application's resolver"});
  if (outcome == Outcome::not_opened) return Text({subject, " cannot be loaded: ", detail});
  if (outcome == Outcome::lacks_function) return Text({subject, " does not provide ", detail});
  return Text({subject, outcome == Outcome::ok ? " works" : " found no OpenCL driver"});
}

void open_source(Loaded& result) {
  const auto take_step = [](LibraryStep step, const char* name, Work work) {
    log(CLSHIM_LOG_DEBUG, {"about to ", step == LibraryStep::load ? "load" : "list platforms", ": library ", name});
    enter_driver(work);
    return true;
  };
  const auto on_outcome = [&](const char* name, const char* /*file*/, Outcome outcome, const char* detail) {
    Text clause = describe_outcome(name, outcome, detail);
    log(CLSHIM_LOG_INFO, {clause});
    const bool says_more = outcome != Outcome::not_opened && result.source.origin == Origin::none;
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
  result->has_started_every_driver = !result->source.is_behind_layer && is_sorted_by_devices(result->source);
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

Loaded& loaded() { return *installed; }

bool are_all_devices_listed() {
  const auto is_listed = [](const Owned<Platform>& platform) { return platform->devices != nullptr; };
  return std::all_of(loaded().platforms.begin(), loaded().platforms.end(), is_listed);
}

bool is_sorted_by_devices(const Source& source) {
  return source.follows_ocl_icd && source.platforms.size() > 1 &&
         std::string_view(os::read_variable("OCL_ICD_PLATFORM_SORT")) != "none";
}

}  // namespace clshim_impl::core
