// Joining findings, causes and GPUs into what a person reads.
#include <algorithm>

#include "diagnosis/diagnosis.hpp"

namespace clshim_impl::diagnosis {
namespace {

// ---- Findings ----

// Reinstalling does not help a registration whose driver is here under another path. Empty if it is not.
std::string advice_for_leftover(const Finding& stale, const std::vector<Finding>& findings) {
  if (stale.verdict != Verdict::missing_file && stale.verdict != Verdict::not_on_search_path) return {};
  for (const Finding& other : findings) {
    const std::string& library = other.subject.library;
    if (drivers::stem_of(library) != drivers::stem_of(stale.subject.library)) continue;
    const std::string file = os::locate_library(library);
    if (!file.empty()) return concat({"The driver is now ", file, ". Remove this entry, which is left over."});
  }
  return {};
}

}  // namespace

std::string Explained::detail() const {
  // NOT_FOUND adds nothing to "has no devices".
  const bool is_error_news = !evidence.error.empty() && !starts_with(evidence.error, "CL_DEVICE_NOT_FOUND") &&
                             !starts_with(evidence.error, "CL_PLATFORM_NOT_FOUND");
  return concat({detail_of(finding), is_error_news ? ", with the error " + evidence.error : "", cause.text});
}

std::string Explained::brief() const {
  if (is_bystander) return {};
  if (finding.verdict != Verdict::provides_and_takes_signals) return detail();
  return detail_of({finding.subject, Verdict::provides, Step::none, {{"platform", finding.fact("platform")}}});
}

std::string Explained::remedy() const {
  if (!needs_remedy) return {};
  return cause.remedy.empty() ? remedy_of(finding) : cause.remedy;
}

std::vector<Explained> explain(const std::vector<Finding>& findings, const Retrials& retrials, const Machine& machine) {
  std::vector<Explained> all;
  for (const Finding& finding : findings) {
    Explained& one = all.emplace_back(Explained{finding});
    for (const Evidence& gathered : retrials.evidence) {
      if (gathered.subject_name != finding.subject.name) continue;
      if (is_failed_trial(finding)) one.evidence = gathered;
      // A driver that works may still have a device hidden.
      one.evidence.cure = gathered.cure;
      one.evidence.files_after_cure = gathered.files_after_cure;
    }
    one.cause = find_cause(finding, one.evidence, machine);
    if (one.cause.remedy.empty()) one.cause.remedy = advice_for_leftover(finding, findings);
    const Vendor* const vendor = drivers::vendor_of(finding.subject);
    one.is_bystander = one.cause.word == kNoHardware || (finding.verdict == Verdict::unregistered &&
                                                         vendor != nullptr && machine.has_no_work_for(*vendor));
  }
  return all;
}

void drop_needless_remedies(std::vector<Explained>& findings) {
  const bool has_library_failed = std::any_of(findings.begin(), findings.end(), [](const Explained& one) {
    const Verdict verdict = one.finding.verdict;
    return verdict == Verdict::outdated ||
           (one.finding.subject.kind == Subject::Kind::library && weight_of(verdict) != Weight::none);
  });
  for (Explained& one : findings) {
    const Verdict verdict = one.finding.verdict;
    const bool is_unused = verdict == Verdict::unregistered || verdict == Verdict::passed_over;
    const bool is_idle = verdict == Verdict::no_devices && one.cause.word == kUnknownCause;
    const bool is_spare_library = verdict == Verdict::shadowed && !has_library_failed;
    if (one.is_bystander || is_unused || is_idle || is_spare_library) one.needs_remedy = false;
  }
}

namespace {

// ---- GPUs ----

// The link that a finding shows to be broken, if its driver is meant for a GPU that no program gets.
Link link_of(const Explained& explained) {
  const Finding& finding = explained.finding;
  if (!explained.cause.word.empty()) return explained.cause.link;
  if (finding.verdict == Verdict::skipped || finding.verdict == Verdict::hides) return Link::variable;
  if (finding.verdict == Verdict::unseen) return Link::loader;
  if (weight_of(finding.verdict) == Weight::none) return Link::none;
  const bool is_of_registration =
      finding.step == Step::read || finding.step == Step::register_driver || finding.verdict == Verdict::missing_file;
  return is_of_registration ? Link::registration : Link::driver;
}

// The vendor of the driver that the finding is about, or of one that it hides, if that driver is meant for the GPU.
const Vendor* vendor_for(const os::Gpu& gpu, const Finding& finding) {
  std::vector<Subject> subjects = {finding.subject};
  for (const std::string& hidden : split_list(finding.fact("registrations"), ','))
    subjects.emplace_back(Subject::Kind::driver, hidden);
  for (const Subject& driver : subjects) {
    const Vendor* const vendor = drivers::vendor_of(driver);
    // Mesa is on most machines, so its merely being there explains nothing.
    const bool is_idle_mesa = vendor == &kMesa && !is_failed_trial(finding);
    if (vendor != nullptr && is_meant_for(*vendor, gpu) && !is_idle_mesa) return vendor;
  }
  return nullptr;
}

// How well a finding explains the GPU. 0 is not at all.
int fit_of(const Explained& explained, const os::Gpu& gpu) {
  const Vendor* const vendor = vendor_for(gpu, explained.finding);
  if (vendor == nullptr || link_of(explained) == Link::none) return 0;
  if (vendor != &kMesa) return explained.finding.verdict == Verdict::hides ? 2 : 3;
  return explained.cause.word != kUnknownCause ? 1 : 0;
}

void set_broken(GpuState& state, const Cause& cause) {
  state.broken = cause.link;
  state.detail = "is not used" + cause.text;
  state.remedy = cause.remedy;
}

bool blame_finding(GpuState& state, const std::vector<Explained>& findings) {
  const auto best = std::max_element(findings.begin(), findings.end(), [&](const auto& a, const auto& b) {
    return fit_of(a, state.gpu) < fit_of(b, state.gpu);
  });
  if (best == findings.end() || fit_of(*best, state.gpu) == 0) return false;
  const Subject& subject = best->finding.subject;
  const std::string clause = concat({": the ", word_of(subject.kind), " ", name_of(subject), " ", best->detail()});
  set_broken(state, {{}, link_of(*best), clause, best->remedy()});
  state.has_finding = true;
  return true;
}

bool blame_variable(GpuState& state, const std::vector<Explained>& findings) {
  for (const Explained& explained : findings) {
    const Vendor* const vendor = drivers::vendor_of(explained.finding.subject);
    if (explained.evidence.cure.empty() || vendor == nullptr || !is_meant_for(*vendor, state.gpu)) continue;
    set_broken(state, cause_in_variables(explained.evidence));
    return true;
  }
  return false;
}

void trace_unserved(GpuState& state, const Machine& machine, const std::vector<Explained>& findings) {
  const os::Gpu& gpu = state.gpu;
  const Vendor* const maker = maker_of(gpu);
  if (machine.is_wsl) return set_broken(state, cause_in_wsl());
  if (maker != nullptr && !can_reach(*maker, gpu) && !can_reach(kMesa, gpu)) {
    return set_broken(state, cause_in_kernel_driver(maker, gpu));
  }
  if (blame_finding(state, findings) || blame_variable(state, findings)) return;
  set_broken(state,
             {{}, Link::driver, ", because no OpenCL driver offers a device for it", advice_to_install(gpu, machine)});
}

// For a GPU that only an old driver serves. Says whether a newer driver is broken or missing, and how to get it.
void trace_outdated(GpuState& state, const PlacedGpu& placed, const Machine& machine,
                    const std::vector<Explained>& findings) {
  GpuState newer{placed.gpu, {}};
  const bool has_newer = placed.is_unserved() && (blame_finding(newer, findings) || blame_variable(newer, findings));
  state.newer_driver = has_newer ? newer.remedy : advice_to_install(placed.gpu, machine);
  if (!placed.is_unserved()) return;
  state.detail += concat(
      {", which has only OpenCL ", version_text(placed.newest), has_newer ? ". Another driver " + newer.detail : ""});
  state.remedy = state.newer_driver;
}

void trace_served(GpuState& state, const PlacedGpu& placed, const std::vector<Explained>& findings) {
  for (const DeviceReport* device : placed.devices) state.device_ids.push_back(device->id);
  state.detail = "is the device " + join(state.device_ids, ", and ");
  const auto is_offered = [](const DeviceReport* device) { return device->is_usable() && device->rank != kHidden; };
  if (std::any_of(placed.devices.begin(), placed.devices.end(), is_offered)) return;
  const DeviceReport& device = *placed.devices[0];
  if (device.rank == kHidden && !device.has_failed()) {
    set_broken(state, {{}, Link::variable, ", because " + device.refusal, "To use it, change the variable."});
  } else if (!blame_finding(state, findings)) {
    set_broken(state, {{}, Link::driver, concat({", because its device ", device.id, " is not usable"}), ""});
  }
}

}  // namespace

std::vector<GpuState> trace_gpus(const Machine& machine, const std::vector<Explained>& findings) {
  std::vector<GpuState> states;
  for (const PlacedGpu& placed : machine.gpus) {
    // A board's display controller and its neural processor have render nodes too.
    const bool is_other_part = placed.gpu.vendor_id == 0 && placed.devices.empty() && !has_opencl(placed.gpu);
    if (is_other_part) continue;
    GpuState& state = states.emplace_back(GpuState{placed.gpu, {}});
    if (!placed.devices.empty()) {
      trace_served(state, placed, findings);
      if (state.broken == Link::none && placed.newest < 300) trace_outdated(state, placed, machine, findings);
    } else if (placed.is_unserved()) {
      trace_unserved(state, machine, findings);
    } else {
      state.detail = placed.is_withheld ? "is not given to this system or container" : "has no known OpenCL driver";
    }
  }
  return states;
}

const char* word_for(Link link) {
  constexpr const char* kWords[] = {"", "kernel-driver", "device-node", "driver", "registration", "loader", "variable"};
  return kWords[static_cast<std::size_t>(link)];
}

namespace {

// ---- The first line ----

std::string clause_for(const Explained& explained) {
  const Subject& subject = explained.finding.subject;
  return concat({"the ", word_of(subject.kind), " ", name_of(subject), " ", explained.detail()});
}

std::string clause_for(const GpuState& state) { return concat({"the ", title_of(state.gpu), " ", state.detail}); }

bool has_found_cause(const Explained& explained) {
  return !explained.cause.word.empty() && explained.cause.word != kUnknownCause && !explained.is_bystander;
}

Ranking rank_of(const Explained& explained) {
  return rank_as_cause(explained.finding, has_found_cause(explained), explained.is_bystander);
}

bool says_less(const Explained& a, const Explained& b) { return rank_of(a) < rank_of(b); }

// Empty if there is nothing to say.
std::string main_clause(bool is_ready, const std::vector<Explained>& findings, const std::vector<GpuState>& gpus) {
  const GpuState* without_finding = nullptr;
  for (const GpuState& state : gpus) {
    // Whoever hides a GPU with clshim's own variable has meant to.
    const bool is_deselected = state.broken == Link::variable && !state.device_ids.empty();
    if (!state.needs_help() || is_deselected) continue;
    if (state.has_finding) return clause_for(state);
    if (without_finding == nullptr) without_finding = &state;
  }
  const auto best = std::max_element(findings.begin(), findings.end(), says_less);
  const Relevance relevance = best != findings.end() ? rank_of(*best).first : Relevance::none;
  // Beside a device that works, a driver's failure is news only if we can say why.
  if (relevance >= (is_ready ? Relevance::failed_with_cause : Relevance::failed)) return clause_for(*best);
  if (without_finding != nullptr) return clause_for(*without_finding);
  return !is_ready && relevance != Relevance::none ? clause_for(*best) : "";
}

}  // namespace

Conclusion headline(const Report& report, const std::vector<Explained>& findings, const std::vector<GpuState>& gpus) {
  const auto has = [&](auto is_such) { return std::any_of(report.findings.begin(), report.findings.end(), is_such); };
  Conclusion conclusion = conclude(report.origin, report.platforms.size(), count_offered(report), report.findings);
  const bool is_ready = conclusion.status == CLSHIM_STATUS_READY;
  const bool selects_nothing = has([](const Finding& finding) { return finding.verdict == Verdict::selects_nothing; });
  const std::string clause = printable(main_clause(is_ready, findings, gpus));
  if (!clause.empty() && !selects_nothing)
    conclusion.summary = concat({is_ready ? conclusion.summary + " But " : "OpenCL is not available: ", clause, "."});
  mention_left_out(report, conclusion);

  if (has([](const Finding& finding) { return finding.verdict == Verdict::comes_first; }))
    conclusion.summary += " Programs get a device that fails before one that works.";
  const auto is_fatal_at_start = [](const Finding& finding) {
    return weight_of(finding.verdict) == Weight::fatal && finding.step != Step::images &&
           !finding.subject.is_repaired();
  };
  if (is_ready && has(is_fatal_at_start))
    conclusion.summary += " Programs that run without the guard (CLSHIM_GUARD=1) may crash or hang.";
  return conclusion;
}

}  // namespace clshim_impl::diagnosis
