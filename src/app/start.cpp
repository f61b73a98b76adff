// The steps that libclshim adds to loading, and its hooks into the core.
#include "app/start.hpp"

namespace clshim_impl::app {
namespace {

State* installed_state = nullptr;

// One thread's attempt to load.
class Start final : public drivers::Opening {
 public:
  core::Search plan(core::Settings of_core) override {
    read_settings(std::move(of_core));
    const core::Settings& core = settings().core;
    if (!core.disable && core.resolver.function == nullptr) choose_candidates();
    kept_signals_.emplace(settings().keeps_signals);
    guard::Recovery* const recovery = made_->recovery.get();
    if (recovery != nullptr) recovery->begin_loading(candidates_, core.versions);
    observer_ = ObserverPair(&journal_, recovery);
    of_sorting_ = ObserverPair(&finding_log(), recovery);
    core::Search search = search_among(candidates_, core.versions, observer_, of_sorting_);
    if (!core.disable) search.resolver = core.resolver;
    return search;
  }

  void once_opened(core::Loaded& result) override {
    Opening::once_opened(result);
    if (made_->recovery) made_->recovery->finish_loading(*notes);
    kept_signals_.reset();
    const Origin origin = result.source.origin;
    const bool is_the_loader = origin == Origin::drivers || (origin == Origin::none && kForm == Form::drop_in);
    if (is_the_loader && !settings().core.disable) layers_ = drivers::open_layers(journal_);
    made_->findings = std::move(journal_.findings);
    made_->observer = SignalKeeper(&finding_log(), made_->recovery.get());
    made_->tracer.emplace(settings().injections, is_logged(CLSHIM_LOG_CALLS), &route_below_tracer);
  }

  void once_installed() noexcept override {
    installed_state = made_.release();
    filter::set_up_filter(state().settings.preferences, state().findings);
    keep(state().observer);
    watch_for_fork();
    if (!layers_.empty()) start_layers();
  }

  // Not any sooner, since the log's callback must not run while other threads wait for the installing.
  void log_what_was_set_up() {
    if (made_ != nullptr) return;  // another thread was first
    for (const Finding& finding : of_layers_.findings) finding_log().on_finding(finding);
    for (const Injection& injection : state().settings.injections) trace::log_injection(injection);
    if (state().settings.preferences.has_selector()) filter::arranged_report();  // which reports a wrong selector
  }

 private:
  AllSettings& settings() { return made_->settings; }

  void choose_candidates() {
    find_candidates();
    if (settings().guard.recovers || !candidates_.repairs.empty()) recover();
    if (settings().guard.guards) run_guard();
    if (!candidates_.repairs.empty()) repair();
    if (made_->marks) made_->marks->end_screening();
  }

  // These are not inlined, so that their locals are off the stack when drivers start. It may have only 16 KiB.
  CLSHIM_NOT_INLINED void read_settings(core::Settings&& of_core) {
    settings() = complete_settings(std::move(of_core), journal_);
  }

  CLSHIM_NOT_INLINED void find_candidates() { candidates_ = drivers::find_candidates(settings(), journal_); }

  CLSHIM_NOT_INLINED void recover() {
    const std::string folder = guard::recovery_folder(settings().guard.cache_dir);
    if (folder.empty()) return;
    const guard::Program program = guard::Program::current();
    made_->marks = std::make_unique<guard::Marks>(guard::file_prefix(folder, program));
    if (!settings().guard.recovers) return;
    made_->recovery = std::make_unique<guard::Recovery>(program, *made_->marks, candidates_, settings().guard.guards);
    made_->recovery->screen(candidates_, unasked_trials(), journal_);
  }

  CLSHIM_NOT_INLINED void run_guard() {
    const std::unique_ptr<guard::Screening> screening = guard::screen(candidates_, guard_trials());
    for (const Finding& finding : screening->notices()) journal_.on_finding(finding);
    settings().preferences.failures = screening->failures();
    candidates_ = std::move(screening->safe);
  }

  CLSHIM_NOT_INLINED void repair() {
    if (!made_->marks || !made_->marks->can_be_kept()) {
      for (const Finding& finding : guard::refuse_repairs(candidates_)) journal_.on_finding(finding);
      return;
    }
    const std::unique_ptr<guard::RepairDecision> decision = guard::decide_repairs(candidates_, unasked_trials());
    for (const Finding& finding : decision->findings) journal_.on_finding(finding);
    candidates_ = std::move(decision->candidates);
    // The list of the devices that were last seen comes from the guard's trial of each driver alone.
    for (const Subject& driver : candidates_.drivers) {
      if (settings().guard.guards && driver.is_repaired()) guard_trials().run({{{}, {driver}}});
    }
  }

  guard::Trials guard_trials() { return {guard::Purpose::guard, settings().guard, call_off_for_loading(), journal_}; }

  guard::Trials unasked_trials() {
    return {guard::Purpose::unasked, settings().guard, call_off_for_loading(), journal_, made_->marks.get()};
  }

  void start_layers() try {
    auto functions = std::make_unique<clshim_symbols>();
    fill(*functions, &route_below_layers);
    if (drivers::stack_layers(layers_, *functions, of_layers_)) state().layered = std::move(functions);
    state().findings.insert(state().findings.end(), of_layers_.findings.begin(), of_layers_.findings.end());
  } catch (...) {  // calls are then served without layers
    note_caught_exception();
  }

  std::unique_ptr<State> made_ = std::make_unique<State>();
  Journal journal_{&finding_log()};
  Candidates candidates_;
  ObserverPair observer_;
  ObserverPair of_sorting_;
  std::optional<os::KeptSignals> kept_signals_;
  std::vector<drivers::Layer> layers_;
  Journal of_layers_;
};

void load() {
  // A program that is its own helper may call OpenCL before main, and a driver under trial may call the drop-in.
  // Neither must start trials in turn.
  if (!os::read_variable(os::kJobVariable).is_empty()) return;
  const os::HostState host_state;
  try {
    const auto start = std::make_unique<Start>();
    core::load_with(*start);
    start->log_what_was_set_up();
  } catch (...) {  // the status then says that loading was cut short
    note_caught_exception();
  }
}

}  // namespace

void SignalKeeper::take_step(Step step, const Subject& subject, Work work) {
  const os::KeptSignals kept(state().settings.keeps_signals);
  ObserverPair::take_step(step, subject, work);
}

State& state() {
  CLSHIM_ASSERT(installed_state != nullptr);
  return *installed_state;
}

os::CallOff call_off_for_loading() {
  static os::Lock lock;
  static std::optional<os::CallOff> first;
  const os::Locked locked(lock);
  if (!first) first = os::CallOff::from_now();
  return *first;
}

namespace {

// ---- Hooks ----
// Joins libclshim to the core.

// Where our definitions are exported, a driver that is starting may call them with its own handles, from any thread.
// The reference loaders pass such a call on to the driver without waiting, and so must we.
void* function_of_starting_driver(Fn id, core::Handle handle) {
  if (kForm == Form::static_library || os::kFamily != os::Family::unix_like) return nullptr;
  if (core::phase() == core::Phase::waiting || handle.pointer == nullptr) return nullptr;
  return core::null_if_ours(id, dispatch_table(handle.pointer)[function_of(id).slot]);
}

const Inventory* filtered_inventory() {
  const filter::ArrangedReport* const arranged = core::load() ? filter::arranged_report() : nullptr;
  return arranged != nullptr ? &arranged->report : nullptr;
}

core::Status status_with_causes() try {
  const filter::ArrangedReport* const arranged = filter::arranged_report();
  if (arranged == nullptr) return {};
  const Conclusion conclusion = conclude(arranged->report);
  return {conclusion.status, core::Text({conclusion.summary})};
} catch (const std::bad_alloc&) {
  return {};
}

cl_device_id device_below_layers(cl_device_id device) try {
  if (state().layered == nullptr) return device;
  for (const choice::ShownDevice& shown : choice::shown_devices()) {
    if (shown.handle == device) return shown.device->handle;
  }
  return nullptr;
} catch (const std::exception&) {
  note_caught_exception();
  return nullptr;
}

constexpr core::Hooks kHooks = {kAddedSettings,
                                kAddedSettingCount,
                                &load,
                                &drivers::list_devices_observed,
                                &wrap_route,
                                &function_of_starting_driver,

                                &status_with_causes,
                                &device_below_layers,
                                &filtered_inventory};

}  // namespace
}  // namespace clshim_impl::app

const clshim_impl::core::Hooks* clshimHooks() { return &clshim_impl::app::kHooks; }

// The package files ask the linker for this symbol, which only this file has. core/linking.cpp says why.
extern "C" void clshimWithHooks() {}
