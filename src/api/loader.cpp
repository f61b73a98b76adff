#include "api/loader.hpp"

#include <atomic>
#include <mutex>

#include "base/log.hpp"
#include "dispatch/trace.hpp"
#include "guard/screening.hpp"

namespace clshim::api {
namespace {

constexpr Loaded kLoading = {nullptr,
                             &dispatch::kRefusals,
                             CLSHIM_STATUS_LOADING,
                             "OpenCL is not available yet: it was called while it is being loaded.",
                             nullptr,
                             0};
constexpr Loaded kFailed = {nullptr,
                            &dispatch::kRefusals,
                            CLSHIM_STATUS_FAILED,
                            "OpenCL is not available: loading it ran out of memory, or a driver threw an exception.",
                            nullptr,
                            0};

std::atomic<const Loaded*> finished{nullptr};

struct Shared {
  std::recursive_mutex loading;  // held throughout; recursive, so that re-entry gets an answer
  std::mutex options_mutex;
  bool has_begun = false;  // written under both mutexes
  Settings options;
};

// Never destroyed, so that calls from static destructors are safe.
Shared& shared() {
  static auto* const instance = new Shared;
  return *instance;
}

discovery::Source open(const Settings& settings, const discovery::OwnCode& own, std::vector<Finding>& findings) {
  if (settings.disable) return {};
  if (settings.resolver != nullptr) return discovery::open_resolver(settings, own, findings);
  Candidates candidates = discovery::find_candidates(settings, self(), findings);
  if (settings.guard) {
    const guard::Screening screening = guard::screen(candidates, guard::Trials(settings, guard::Trials::Cache::use));
    for (const Finding& finding : screening.findings()) findings.push_back(finding);
    candidates = screening.safe;
  }
  return discovery::open_source(candidates, own, findings);
}

void log_report(const Report& report) {
  for (const Finding& finding : report.findings) {
    if (finding.kind == "setting") continue;  // current_settings has spoken
    const bool is_normal = finding.is_ok() || finding.verdict == "absent" || finding.verdict == "no-devices";
    log(is_normal ? CLSHIM_LOG_INFO : CLSHIM_LOG_WARN, describe(finding));
  }
  const bool is_as_wished = report.status == CLSHIM_STATUS_READY || report.status == CLSHIM_STATUS_DISABLED;
  log(is_as_wished ? CLSHIM_LOG_INFO : CLSHIM_LOG_WARN, report.summary);
}

const Loaded* load_now() {
  std::vector<Finding> findings;
  Settings settings = current_settings(findings);
  // An application that is its own helper may call OpenCL before main. That must not start helpers in turn.
  if (!os::variable(os::kJobVariable).empty()) return nullptr;

  const discovery::OwnCode own(self());
  dispatch::Machine& machine = dispatch::install(open(settings, own, findings), own, settings.max_version);
  Report report = dispatch::describe(machine, findings);
  if (settings.disable) report.status = CLSHIM_STATUS_DISABLED;
  conclude(report);
  log_report(report);
  dispatch::add_tracing(machine, is_logged(CLSHIM_LOG_CALLS), settings.injections);

  const auto* kept = new Report(std::move(report));
  return new Loaded{&machine, &machine.published, kept->status, kept->summary.c_str(), kept, os::process_id()};
}

}  // namespace

const Loaded& load() noexcept try {
  if (const Loaded* done = finished.load(std::memory_order_acquire)) return *done;
  Shared& state = shared();
  const std::lock_guard lock(state.loading);
  if (const Loaded* done = finished.load(std::memory_order_acquire)) return *done;
  if (state.has_begun) return kLoading;
  {
    const std::lock_guard options_lock(state.options_mutex);
    state.has_begun = true;
  }
  const Loaded* result = nullptr;
  try {
    result = load_now();
  } catch (...) {  // reported below
  }
  if (result == nullptr) result = &kFailed;
  publish(*result->symbols);
  finished.store(result, std::memory_order_release);
  return *result;
} catch (...) {
  return kFailed;
}

bool change_options(const std::function<void(Settings& options)>& change) {
  Shared& state = shared();
  const std::lock_guard lock(state.options_mutex);
  if (!state.has_begun) change(state.options);
  return !state.has_begun;
}

Settings current_settings(std::vector<Finding>& findings) {
  std::unique_lock lock(shared().options_mutex);
  const Settings options = shared().options;
  lock.unlock();
  Settings settings = with_variables(options, findings);
  set_log_level(settings.log);
  for (const Finding& finding : findings) complain(finding.subject + ' ' + finding.detail + ". It is ignored.");
  return settings;
}

}  // namespace clshim::api
