#include "api/loader.hpp"

#include <atomic>
#include <mutex>

#include "api/options.hpp"
#include "api/slots.hpp"
#include "base/log.hpp"
#include "guard/screening.hpp"
#include "report/call_log.hpp"
#include "report/load_log.hpp"

namespace clshim_core::api {
namespace {

using dispatch::state;

enum class Phase { waiting, loading, ready, failed };

struct Shared {
  std::recursive_mutex loading;  // held throughout; recursive, so that re-entry gets an answer
  std::mutex options_mutex;
  std::atomic<Phase> phase{Phase::waiting};  // leaves `waiting` under both mutexes
  Settings options;
};

// Never destroyed, so that calls from static destructors are safe.
Shared& shared() {
  static auto* const instance = new Shared;
  return *instance;
}

discovery::Implementation open(const Settings& settings, Observer& observer) {
  if (settings.disable) return {};
  if (settings.resolver != nullptr) return discovery::open_resolver(settings, own_code(), observer);
  Candidates candidates = discovery::find_candidates(settings, own_code(), observer);
  if (settings.guard) {
    guard::Screening screening =
        guard::screen(candidates, guard::Trials(settings, guard::Trials::Cache::use, observer));
    for (const Finding& finding : screening.findings()) observer.on_finding(finding);
    candidates = std::move(screening.safe);
  }
  return discovery::open_implementation(candidates, own_code(), observer);
}

bool load_now() {
  report::LogListener log_listener;
  Journal journal({&log_listener});
  const Settings settings = current_settings(journal);
  // An application that is its own helper may call OpenCL before main. That must not start helpers in turn.
  if (!os::variable(os::kJobVariable).empty()) return false;

  dispatch::install(open(settings, journal), own_code(), settings.max_version, journal);
  const discovery::Implementation& opened = state().implementation;
  if (opened.origin == Origin::library && is_logged(CLSHIM_LOG_DEBUG)) {
    report::log_missing_exports(opened.library, opened.exports);
  }
  for (const dispatch::Platform& platform : state().platforms) journal.on_finding(judge_platform(platform));
  state().report = dispatch::describe();
  state().report.findings = std::move(journal.findings);
  report::Conclusion conclusion = report::conclude(state().report);
  if (settings.disable) conclusion = {CLSHIM_STATUS_DISABLED, report::summary_of(CLSHIM_STATUS_DISABLED)};
  report::log_conclusion(conclusion);
  state().status = conclusion.status;
  state().summary = std::move(conclusion.summary);

  state().injections = settings.injections;
  if (is_logged(CLSHIM_LOG_CALLS)) state().log_call = &report::log_call;
  for (const Injection& injection : settings.injections) report::log_injection(injection);
  return true;
}

Phase reach_final_phase() noexcept try {
  Shared& progress = shared();
  if (progress.phase >= Phase::ready) return progress.phase;
  const std::lock_guard lock(progress.loading);
  if (progress.phase != Phase::waiting) return progress.phase;
  {
    const std::lock_guard options_lock(progress.options_mutex);
    progress.phase = Phase::loading;
  }
  bool is_ready = false;
  try {
    is_ready = load_now();
  } catch (...) {  // the status says so
  }
  if (is_ready) publish_routes();
  return progress.phase = is_ready ? Phase::ready : Phase::failed;
} catch (...) {
  return Phase::failed;
}

}  // namespace

bool load() noexcept { return reach_final_phase() == Phase::ready; }

clshim_status status() noexcept {
  const Phase phase = reach_final_phase();
  return phase == Phase::ready     ? state().status
         : phase == Phase::loading ? CLSHIM_STATUS_LOADING
                                   : CLSHIM_STATUS_FAILED;
}

const char* summary() noexcept { return load() ? state().summary.c_str() : report::summary_of(status()); }

bool change_options(const std::function<void(Settings& options)>& change) {
  Shared& progress = shared();
  const std::lock_guard lock(progress.options_mutex);
  if (progress.phase == Phase::waiting) change(progress.options);
  return progress.phase == Phase::waiting;
}

Settings current_settings(Observer& observer) {
  std::unique_lock lock(shared().options_mutex);
  Settings settings = shared().options;
  lock.unlock();
  apply_variables(settings, observer);
  set_log_level(settings.log);
  return settings;
}

}  // namespace clshim_core::api
