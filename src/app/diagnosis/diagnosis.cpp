#include "app/diagnosis/diagnosis.hpp"

#include <algorithm>
#include <tuple>

#include "app/diagnosis/headline.hpp"
#include "app/diagnosis/judgement.hpp"
#include "app/diagnosis/new_files.hpp"
#include "app/diagnosis/unused.hpp"
#include "app/filter/arrangement.hpp"
#include "app/findings/words.hpp"
#include "app/guard/left_out.hpp"
#include "app/guard/repair_trials.hpp"
#include "app/guard/screening.hpp"
#include "app/guard/trial_cache.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

// Sorts the platforms as the library listed them when it was last tried, and otherwise as loading would.
void sort_as_loaded(std::vector<PlatformReport>& platforms, bool keeps_order, const Report& library) {
  const bool counts = os::variable("OCL_ICD_PLATFORM_SORT") != "none" && !keeps_order;
  const auto key = [&](const PlatformReport& platform) {
    const auto fewer = [&](cl_device_type type) {
      const auto is_of_type = [&](const DeviceReport& device) { return counts && (device.type & type) != 0; };
      return -std::count_if(platform.devices.begin(), platform.devices.end(), is_of_type);
    };
    const auto is_same = [&](const PlatformReport& listed) {
      return listed.name == platform.name && listed.file == platform.file;
    };
    return std::tuple(std::find_if(library.platforms.begin(), library.platforms.end(), is_same),
                      fewer(CL_DEVICE_TYPE_GPU), fewer(CL_DEVICE_TYPE_CPU), fewer(CL_DEVICE_TYPE_ALL));
  };
  std::stable_sort(platforms.begin(), platforms.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
}

// What the latest trial of `set` saw, however old that is.
Report latest_trial(const Candidates& set, const GuardSettings& settings) {
  return guard::read_transcript(guard::TrialCache(settings).last_seen(guard::encode_job({set, settings.versions})))
      .report;
}

void add_left_out(const Circumstances& settings, std::vector<Finding>& findings) {
  for (const guard::LeftOut& record : guard::all_left_out(guard::recovery_folder(settings.guard.cache_dir))) {
    findings.push_back(record.as_finding(Verdict::left_out_elsewhere));
  }
}

// Decides on the repairs as a program would. Each is also tried alone, which shows why one fails, and is then judged
// like any other driver.
std::vector<Finding> add_repairs(Candidates& candidates, guard::Screening& screening, const guard::Trials& trials) {
  if (candidates.repairs.empty()) return {};
  const std::unique_ptr<guard::RepairDecision> decision = guard::decide_repairs(screening.safe, trials);
  const std::vector<Subject>& used = decision->candidates.drivers;
  std::vector<Candidates> sets;
  for (const Subject& repair : decision->needed) sets.push_back({{}, {repair}});
  const std::vector<guard::Outcome> alone = trials.run(sets);
  for (std::size_t i = 0; i < alone.size(); ++i) {
    const Subject& repair = decision->needed[i];
    const auto has_its_name = [&](const Subject& driver) { return driver.name == repair.name; };
    const auto in_use = std::find_if(used.begin(), used.end(), has_its_name);
    const bool is_used = in_use != used.end() && in_use->is_repaired();
    const auto unrepaired = std::find_if(candidates.drivers.begin(), candidates.drivers.end(), has_its_name);
    if (unrepaired == candidates.drivers.end()) {
      candidates.drivers.push_back(repair);
      screening.drivers.push_back(alone[i]);
    } else if (is_used) {
      *unrepaired = repair;
      screening.drivers[unrepaired - candidates.drivers.begin()] = alone[i];
    }
    if (is_used) screening.result = decision->report;
  }
  return decision->findings;
}

// The library is tried again only for the drivers that cannot be tried without it.
std::vector<FirstTrial> first_trials(const Candidates& candidates, const guard::Screening& screening,
                                     bool has_own_drivers) {
  std::vector<FirstTrial> all;
  for (std::size_t i = 0; i < candidates.drivers.size(); ++i)
    all.push_back({{{}, {candidates.drivers[i]}}, &screening.drivers[i]});
  if (screening.library && (has_own_drivers || candidates.drivers.empty())) {
    all.push_back({candidates, &*screening.library});
    all.back().candidates.drivers.clear();
  }
  return all;
}

// Each takes the place of its driver's "ok".
void add_image_faults(const Retrials& retrials, Report& report) {
  for (const Finding& fault : retrials.image_faults) {
    const auto passed = std::find_if(report.findings.begin(), report.findings.end(), [&](const Finding& finding) {
      return finding.subject.name == fault.subject.name && std::string_view(word_of(finding.verdict)) == "ok";
    });
    if (passed == report.findings.end()) continue;
    const Subject subject = passed->subject;
    *passed = fault;
    passed->subject = subject;
  }
  for (PlatformReport failure : retrials.image_failures) {
    if (choice::mark_failures(report, {failure})) continue;
    failure.file.clear();  // behind a library, a driver that wraps another goes by that one's file
    choice::mark_failures(report, {failure});
  }
}

}  // namespace

Diagnosis unexplained(const Report& report, const Conclusion& conclusion) {
  Diagnosis diagnosis{report, conclusion, {}, {}};
  name_new_files(diagnosis.report.findings);
  for (const Finding& finding : diagnosis.report.findings) diagnosis.findings.push_back({finding});
  return diagnosis;
}

Diagnosis diagnose(const Circumstances& settings, Candidates candidates, Journal& journal) {
  const guard::Trials trials(guard::Purpose::diagnosis, settings.guard, os::CallOff::from_now(), journal);
  guard::Screening screening = std::move(*guard::screen(candidates, trials));
  std::vector<Finding> findings = journal.findings;
  if (screening.helper_fault) {
    findings.push_back(*screening.helper_fault);
    add_left_out(settings, findings);
    return unexplained({{}, Origin::none, "", findings},
                       {CLSHIM_STATUS_FAILED, "OpenCL could not be examined: no helper program runs."});
  }
  const std::vector<Finding> of_repair = add_repairs(candidates, screening, trials);
  const std::vector<std::string> own_drivers = single_out_own_drivers(screening);
  judge_drivers(candidates, screening, findings);
  findings.insert(findings.end(), of_repair.begin(), of_repair.end());
  judge_libraries(candidates, screening, own_drivers, findings);
  if (!own_drivers.empty() && !settings.drivers.skipped.empty() && !candidates.library_was_chosen) {
    findings.push_back({setting_in_force("skip_drivers"),
                        Verdict::beyond_skipping,
                        Step::none,
                        {{"platform", join(own_drivers, " or ")}}});
  }
  for (const Finding& finding : find_unused(settings.core, settings.drivers, findings)) findings.push_back(finding);
  add_left_out(settings, findings);
  name_new_files(findings);

  Diagnosis diagnosis{screening.result, {}, {}, {}};
  Report& report = diagnosis.report;
  report.findings = findings;
  choice::Preferences preferences = settings.preferences;
  preferences.failures = screening.failures();
  choice::arrange(report, preferences);

  const Machine machine = survey(report.platforms);
  const Retrials retrials =
      retry(first_trials(candidates, screening, !own_drivers.empty()), machine, trials, settings.guard.cache_dir);
  add_image_faults(retrials, report);
  diagnosis.findings = explain(report.findings, retrials, machine);
  diagnosis.gpus = trace_gpus(machine, diagnosis.findings);
  diagnosis.conclusion = headline(report, diagnosis.findings, diagnosis.gpus);
  const auto is_broken = [](const GpuState& gpu) { return gpu.broken != Link::none; };
  const bool has_broken_gpu = std::any_of(diagnosis.gpus.begin(), diagnosis.gpus.end(), is_broken);
  if (diagnosis.conclusion.status == CLSHIM_STATUS_READY && !has_broken_gpu) drop_needless_remedies(diagnosis.findings);
  std::string& summary = diagnosis.conclusion.summary;
  if (settings.core.disable) summary = concat({core::sentence_if_disabled(), " If it were on: ", summary});
  return diagnosis;
}

Diagnosis last_seen(const Circumstances& settings, const Candidates& candidates, const Journal& journal) {
  std::vector<Candidates> sets;
  std::vector<std::string> files;
  for (const Subject& driver : candidates.drivers) {
    const std::string file = os::real_library_file(driver.library);
    if (std::count(files.begin(), files.end(), file) == 0) sets.push_back({{}, {driver}});
    files.push_back(file);
  }
  if (sets.empty() && !candidates.libraries.empty()) sets.push_back(candidates);

  Report seen;
  for (const Candidates& set : sets) {
    for (const PlatformReport& platform : latest_trial(set, settings.guard).platforms)
      seen.platforms.push_back(platform);
  }
  sort_as_loaded(seen.platforms, candidates.keeps_order,
                 candidates.libraries.empty() ? Report() : latest_trial({candidates.libraries, {}}, settings.guard));
  for (const Subject& driver : candidates.repairs) {
    if (driver.repair == Subject::Repair::compiler) continue;  // it is listed without its repair too
    for (const PlatformReport& platform : latest_trial({{}, {driver}}, settings.guard).platforms)
      seen.platforms.push_back(platform);
  }
  for (const Finding& finding : journal.findings) {
    if (finding.verdict == Verdict::skipped) seen.findings.push_back(finding);
  }
  add_left_out(settings, seen.findings);
  choice::Preferences preferences = settings.preferences;
  guard::add_failures(seen, preferences.failures);
  choice::arrange(seen, preferences);
  Conclusion conclusion = conclude(seen);
  if (seen.platforms.empty()) conclusion.summary = "No guarded start has seen an OpenCL device yet.";
  return unexplained(seen, conclusion);
}

}  // namespace clshim_impl::diagnosis
