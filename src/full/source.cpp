// The order of loading with all extras.
#include <mutex>

#include "choice/inventory.hpp"
#include "core/api/load_log.hpp"
#include "core/api/loader.hpp"
#include "core/api/seams.hpp"
#include "core/base/assert.hpp"
#include "core/base/log.hpp"
#include "drivers/layers.hpp"
#include "drivers/open.hpp"
#include "full/extras.hpp"
#include "full/routes.hpp"
#include "guard/screening.hpp"
#include "os/kept_signals.hpp"

namespace clshim_core::full {
namespace {

Extras* installed_extras = nullptr;

class FullSource final : public api::Source {
 public:
  void read_settings(SettingsReader& reader) override {
    made_->settings = read_all_settings(reader);
    settings = made_->settings.core;
  }

  bool open(dispatch::Prepared& prepared, Journal& journal) override {
    // A program that is its own helper may call OpenCL before main, and a driver under trial may call the drop-in.
    // Neither must start trials in turn.
    if (!os::variable(os::kJobVariable).empty()) return false;
    prepared.config.own.wraps_routes = true;
    if (settings.resolver.function != nullptr) {
      const os::KeptSignals kept(made_->settings.keeps_signals);
      return Source::open(prepared, journal);
    }

    Candidates candidates = drivers::find_candidates(settings, made_->settings.drivers, prepared.config.own, journal);
    if (made_->settings.guard.recovers) recover(candidates, journal);
    if (made_->settings.guard.guards) run_guard(candidates, journal);
    open_safe(prepared, candidates, journal);
    const Origin origin = prepared.config.implementation.origin;
    if (origin == Origin::drivers || (origin == Origin::none && api::is_drop_in()))
      layers_ = drivers::open_layers(journal);
    return true;
  }

  void on_installed(Journal& journal) override {
    made_->observer = SignalKeeper(&api::load_log(), made_->recovery.get());
    made_->tracer.emplace(made_->settings.injections, is_logged(CLSHIM_LOG_CALLS), &route_below_tracer);
    choice::install(made_->settings.preferences);
    installed_extras = made_.release();
    dispatch::state().observer = &extras().observer;
    start_layers();
    for (const Finding& finding : of_layers_.findings) journal.findings.push_back(finding);
    watch_for_fork();
  }

  void on_ready() override {
    // Only now, since the log's callback must not run while other threads wait for the installing.
    for (const Finding& finding : of_layers_.findings) api::load_log().on_finding(finding);
    for (const trace::Injection& injection : extras().settings.injections) trace::log_injection(injection);
    if (!extras().settings.preferences.selector.empty()) choice::inventory();  // so that a wrong one is reported
  }

 private:
  // These two are not inlined, so that their locals are off the stack when drivers start. It may have only 16 KiB.
  [[gnu::noinline]] void recover(Candidates& candidates, Journal& journal) {
    const GuardSettings& of_guard = made_->settings.guard;
    const std::string folder = guard::recovery_folder(of_guard.cache_dir);
    if (folder.empty()) return;
    const guard::Program program = guard::Program::current();
    made_->recovery = std::make_unique<guard::Recovery>(program, guard::file_prefix(folder, program), candidates);
    guard::Trials trials(guard::Purpose::recovery, of_guard, call_off_for_loading(), journal);
    made_->recovery->screen(candidates, trials, journal);
  }

  [[gnu::noinline]] void run_guard(Candidates& candidates, Journal& journal) {
    const guard::Trials trials(guard::Purpose::guard, made_->settings.guard, call_off_for_loading(), journal);
    guard::Screening screening = guard::screen(candidates, trials);
    for (const Finding& finding : screening.notices()) journal.on_finding(finding);
    made_->settings.preferences.failures = screening.failures();
    candidates = std::move(screening.safe);
  }

  void open_safe(dispatch::Prepared& prepared, const Candidates& candidates, Journal& journal) {
    const os::KeptSignals kept(made_->settings.keeps_signals);
    guard::Recovery* const recovery = made_->recovery.get();
    if (recovery != nullptr) recovery->begin_loading(candidates, prepared.config);
    ObserverPair observer(&journal, recovery);
    ObserverPair of_devices(&api::load_log(), recovery);
    drivers::open_candidates(prepared, candidates, observer, of_devices);
    if (recovery != nullptr) recovery->finish_loading(prepared);
  }

  void start_layers() {
    if (layers_.empty()) return;
    auto functions = std::make_unique<clshim_symbols>();
    fill(*functions, &route_below_layers);
    if (drivers::stack_layers(layers_, *functions, of_layers_)) extras().layered = std::move(functions);
  }

  std::unique_ptr<Extras> made_ = std::make_unique<Extras>();
  std::vector<drivers::Layer> layers_;
  Journal of_layers_;
};

}  // namespace

void SignalKeeper::take_step(Step step, const Subject& subject, Work work) {
  const os::KeptSignals kept(extras().settings.keeps_signals);
  ObserverPair::take_step(step, subject, work);
}

Extras& extras() {
  CLSHIM_ASSERT(installed_extras != nullptr);
  return *installed_extras;
}

os::CallOff call_off_for_loading() {
  static os::Lock lock;
  static std::optional<os::CallOff> first;
  const std::lock_guard guard(lock);
  if (!first) first = os::CallOff::from_now();
  return *first;
}

}  // namespace clshim_core::full

namespace clshim_core::api::seams {

std::unique_ptr<Source> make_source() { return std::make_unique<full::FullSource>(); }

std::optional<Conclusion> draw_conclusion() {
  const choice::Inventory* const inventory = choice::inventory();
  return inventory != nullptr ? std::optional(conclude(inventory->report)) : std::nullopt;
}

}  // namespace clshim_core::api::seams
