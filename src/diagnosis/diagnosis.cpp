// The order of a diagnosis, and its findings about libraries and drivers.
#include "diagnosis/diagnosis.hpp"

#include <algorithm>
#include <tuple>

#include "app/guard/recovery.hpp"

namespace clshim_impl::diagnosis {
namespace {

// ---- Judging what was tried ----
// What the first trials show of each driver and library.

bool holds(const std::vector<std::string>& list, const std::string& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

const PlatformReport* find_platform(const Report& report, const PlatformReport& wanted) {
  for (const PlatformReport& platform : report.platforms) {
    if (platform.name == wanted.name && platform.version == wanted.version) return &platform;
  }
  return nullptr;
}

// Every distinct file that the library's names could open, the winner first.
std::vector<Subject> installed_libraries(const Candidates& candidates) {
  std::vector<Subject> libraries;
  std::vector<std::string> seen;
  for (const Subject& candidate : candidates.libraries) {
    for (const std::string& file : os::library_files(candidate.library)) {
      if (holds(seen, os::real_path(file)) || !os::foreign_architecture(file).empty()) continue;
      seen.push_back(os::real_path(file));
      libraries.push_back(candidate);
      libraries.back().file = file;
    }
  }
  return libraries;
}

// Whether a driver works whose registration any loader would follow.
bool has_plain_working_driver(const Candidates& candidates, const guard::Screening& screening) {
  for (std::size_t i = 0; i < candidates.drivers.size(); ++i) {
    const Subject& driver = candidates.drivers[i];
    const Report& alone = screening.drivers[i].report;
    if (!driver.is_repaired() && driver.named_by != Subject::NamedBy::other_folder && !alone.platforms.empty())
      return true;
  }
  return false;
}

bool is_of_registered_driver(const std::string& platform_name, const guard::Screening& screening) {
  for (const guard::Outcome& driver : screening.drivers) {
    for (const PlatformReport& platform : driver.report.platforms) {
      if (platform.name == platform_name) return true;
    }
  }
  return false;
}

// A library may find drivers that are registered nowhere, such as OpenCLOn12 on Windows. If it has died in one of
// those, this moves the blame there. Returns the names of all such platforms.
std::vector<std::string> single_out_own_drivers(guard::Screening& screening) {
  std::vector<std::string> names;
  if (!screening.library) return names;
  guard::Outcome& library = *screening.library;
  for (const PlatformReport& platform : library.report.platforms) {
    if (!is_of_registered_driver(platform.name, screening)) names.push_back(platform.name);
  }
  if (!library.fault) return names;
  const std::string culprit = library.fault->fact("entered");
  if (culprit.empty() || culprit == library.fault->subject.name || is_of_registered_driver(culprit, screening))
    return names;
  library.fault->subject = {Subject::Kind::driver, culprit};
  return {culprit};
}

Finding unseen(const Subject& driver, const Candidates& candidates) {
  Finding finding(driver, Verdict::unseen, Step::list_platforms);
  if (const std::vector<Subject> loaders = installed_libraries(candidates); loaders.size() > 1) {
    finding.add_fact("loader", loaders[0].file);
    finding.add_fact("other_loader", loaders[1].file);
  }
  return finding;
}

// The functions of OpenCL itself that a driver has by itself, and that programs do not get through the library.
std::vector<std::string> withheld_functions(const guard::Screening& screening) {
  std::vector<std::string> names;
  for (const guard::Outcome& driver : screening.drivers) {
    for (const PlatformReport& alone : driver.report.platforms) {
      const PlatformReport* const served = find_platform(screening.result, alone);
      for (std::size_t i = 0; served != nullptr && i < served->functions.size(); ++i) {
        const bool is_lost = alone.functions.at(i).level == CLSHIM_SUPPORT_NATIVE &&
                             served->functions[i].level == CLSHIM_SUPPORT_UNAVAILABLE;
        if (is_lost && kFunctions[i].is_core() && !holds(names, kFunctions[i].name()))
          names.emplace_back(kFunctions[i].name());
      }
    }
  }
  return names;
}

void judge_drivers(const Candidates& candidates, const guard::Screening& screening, std::vector<Finding>& findings) {
  std::vector<std::string> files;
  for (std::size_t i = 0; i < candidates.drivers.size(); ++i) {
    Subject driver = candidates.drivers[i];
    driver.file = os::real_library_file(driver.library);
    const auto twin = static_cast<std::size_t>(std::find(files.begin(), files.end(), driver.file) - files.begin());
    files.push_back(driver.file);
    if (twin < i && !driver.file.empty()) {
      findings.push_back({driver, Verdict::duplicate, Step::load, {{"first", candidates.drivers[twin].name}}});
      continue;
    }
    const guard::Outcome& alone = screening.drivers[i];
    const bool is_unseen = !driver.is_repaired() && screening.result.origin == Origin::library &&
                           !screening.result.platforms.empty() && !alone.report.platforms.empty() &&
                           find_platform(screening.result, alone.report.platforms[0]) == nullptr;
    if (alone.fault || is_unseen) {
      findings.push_back(alone.fault ? *alone.fault : unseen(driver, candidates));
    } else {
      for (const Finding& finding : alone.report.findings)
        findings.emplace_back(finding).subject.named_by = driver.named_by;
    }
  }
}

// These findings go first. `own_drivers` is the result of single_out_own_drivers.
void judge_libraries(const Candidates& candidates, const guard::Screening& screening,
                     const std::vector<std::string>& own_drivers, std::vector<Finding>& findings) {
  if (candidates.libraries.empty()) return;
  const std::vector<Subject> installed = installed_libraries(candidates);
  std::vector<Finding> judged;
  const bool has_died_in_driver =
      screening.library && screening.library->fault && screening.library->fault->subject.kind == Subject::Kind::driver;
  if ((!screening.library || has_died_in_driver) && !installed.empty())
    judged.emplace_back(installed[0], Verdict::bypassed_for_driver);
  if (screening.library && screening.library->fault) {
    judged.push_back(*screening.library->fault);
  } else if (screening.library) {
    for (const Finding& finding : screening.library->report.findings) {
      const bool is_wanted = finding.subject.kind == Subject::Kind::library || candidates.drivers.empty() ||
                             holds(own_drivers, finding.subject.name);
      if (finding.verdict != Verdict::absent && is_wanted) judged.push_back(finding);
    }
  }
  if (judged.empty()) judged.emplace_back(candidates.libraries[0], Verdict::no_loader, Step::load);

  // A loader that overlooks a sound registration of a working driver does not read registrations at all.
  const bool overlooks = has_plain_working_driver(candidates, screening);
  const std::vector<std::string> withheld = withheld_functions(screening);
  std::vector<std::string> tried;
  for (Finding& finding : judged) {
    if (finding.verdict == Verdict::ok && !withheld.empty()) {
      finding.verdict = Verdict::outdated;
      finding.add_fact("functions", withheld.size() == 1
                                        ? withheld[0]
                                        : concat({withheld[0], " and ", decimal(withheld.size() - 1), " more"}));
    }
    tried.push_back(os::real_path(finding.subject.file));
    if (holds(own_drivers, finding.subject.name) && !candidates.library_was_chosen && !installed.empty())
      finding.add_fact("only_known_to", installed[0].file);
    if (finding.verdict == Verdict::library_without_platform && overlooks) finding.verdict = Verdict::stub;
    if (finding.verdict == Verdict::library_without_platform && !candidates.drivers.empty())
      finding.verdict = Verdict::library_with_failed_drivers;
  }
  for (const Subject& copy : installed) {
    if (holds(tried, os::real_path(copy.file)) || &copy == installed.data()) continue;
    judged.push_back({copy, Verdict::shadowed, Step::none, {{"winner", installed[0].file}}});
  }
  findings.insert(findings.begin(), judged.begin(), judged.end());
}

// ---- What is installed but unused ----

// False if the driver's file is among `files` already.
bool add_new(std::vector<std::string>& files, const std::string& library) {
  const std::string file = library.empty() ? library : os::real_library_file(library);
  const bool is_new = !file.empty() && !holds(files, file);
  if (is_new) files.push_back(file);
  return is_new;
}

std::string hiding_variable(const DriverSettings& settings) {
  if (!settings.chosen.empty() && std::count(settings.chosen.begin(), settings.chosen.end(), "registered") == 0)
    return setting_in_force("drivers").name;
  return os::trusted_variable("OCL_ICD_VENDORS").empty() ? "OPENCL_VENDOR_PATH" : "OCL_ICD_VENDORS";
}

// AMD's files lie one folder deeper than the others.
std::vector<std::string> files_in_driver_store() {
  std::vector<std::string> files;
  const std::string store = os::variable("SystemRoot") + R"(\System32\DriverStore\FileRepository)";
  for (const std::string& package : os::list_folder(store)) {
    for (const std::string& entry : os::list_folder(package)) {
      files.push_back(entry);
      if (contains(os::file_name(entry), ".")) continue;
      for (const std::string& file : os::list_folder(entry)) files.push_back(file);
    }
  }
  return files;
}

// An update can leave a driver there without its registration. Older versions stay too, so the newest one counts.
void find_in_driver_store(const std::vector<std::string>& registered_files, std::vector<Finding>& findings) {
  constexpr const char* kNames =
      sizeof(void*) == 8 ? "nvopencl64.dll amdocl64.dll igdrcl64.dll" : "nvopencl32.dll amdocl.dll igdrcl32.dll";
  const std::vector<std::string> stored_files = files_in_driver_store();
  for (const std::string& name : split_list(kNames, ' ')) {
    const auto has_the_name = [&](const std::string& file) { return lower_case(os::file_name(file)) == name; };
    if (std::any_of(registered_files.begin(), registered_files.end(), has_the_name)) continue;
    std::string newest;
    for (const std::string& file : stored_files) {
      if (has_the_name(file) && os::file_info(file).modified_ns > os::file_info(newest).modified_ns) newest = file;
    }
    if (newest.empty()) continue;
    findings.push_back({{Subject::Kind::driver, newest, newest, newest}, Verdict::unregistered, Step::register_driver});
  }
}

// One copy of each is enough.
void find_unregistered(const drivers::Vendor* vendor, const char* libraries, std::vector<std::string>& files,
                       std::vector<Finding>& findings) {
  for (const std::string& name : split_list(libraries, ' ')) {
    const std::vector<std::string> copies = drivers::installed_copies(name, vendor);
    if (copies.empty() || !add_new(files, copies[0])) continue;
    const Subject driver(Subject::Kind::driver, copies[0], copies[0], copies[0]);
    findings.emplace_back(driver, Verdict::unregistered, Step::register_driver);
  }
}

}  // namespace

// Drivers and registrations that are installed, and that none of the `earlier` findings is about. It loads nothing.
std::vector<Finding> find_unused(const DriverSettings& settings, const std::vector<Finding>& earlier) {
  std::vector<Finding> findings;
  Observer ignoring;
  const drivers::Registrations in_use = settings.chosen.empty() ? drivers::registered_drivers(ignoring)
                                                                : drivers::chosen_drivers(settings.chosen, ignoring);
  std::vector<std::string> files;
  for (const Subject& driver : in_use.drivers) add_new(files, driver.library);
  for (const Finding& finding : earlier) {
    if (finding.subject.kind == Subject::Kind::driver) add_new(files, finding.subject.library);
  }
  // A note, or the copy of a registration that is in use, is of no interest.
  for (const std::string& file : in_use.passed_over) {
    const std::string library = drivers::read_icd_file(file).library;
    if (starts_with(os::file_name(file), ".") || library.empty() || !add_new(files, library)) continue;
    findings.emplace_back(Subject(Subject::Kind::driver, file, library), Verdict::passed_over, Step::register_driver);
  }

  std::vector<std::string> hidden;
  for (const Subject& driver : drivers::system_drivers(ignoring).drivers) {
    if (add_new(files, driver.library)) hidden.push_back(driver.name);
  }
  if (!hidden.empty()) {
    findings.push_back({{Subject::Kind::setting, hiding_variable(settings)},
                        Verdict::hides,
                        Step::none,
                        {{"registrations", join(hidden, ", ")}}});
  }

  if (settings.chosen.empty() && os::kFamily == os::Family::windows) find_in_driver_store(files, findings);
  if (!settings.chosen.empty() || os::kFamily != os::Family::unix_like) return findings;
  for (const drivers::Vendor* vendor : drivers::kGpuMakers)
    find_unregistered(vendor, vendor->libraries, files, findings);
  find_unregistered(nullptr, drivers::kMesa.libraries, files, findings);
  find_unregistered(nullptr, "libpocl.so.2", files, findings);
  return findings;
}

namespace {

// ---- The order ----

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

void add_left_out(const AllSettings& settings, std::vector<Finding>& findings) {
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

// A program without the guard also gets the platforms of drivers that only fail later. They are marked as failed.
void add_platforms_that_fail_later(const Candidates& candidates, const guard::Screening& screening,
                                   const guard::Trials& trials, Report& report, std::vector<PlatformReport>& failures) {
  const std::vector<Finding> faults = screening.faults();
  const auto comes_late = [](const Finding& fault) { return fault.step > Step::list_devices; };
  if (faults.empty() || !std::all_of(faults.begin(), faults.end(), comes_late) || !candidates.repairs.empty()) return;
  guard::RetrialOrder order{instruction::kList};
  const Report listed = trials.run({candidates}, {}, &order)[0].report;
  for (PlatformReport platform : listed.platforms) {
    if (find_platform(report, platform) != nullptr) continue;
    for (DeviceReport& device : platform.devices) device.failure = "did not get through its trial";
    failures.push_back(platform);
  }
  if (!listed.platforms.empty()) report.platforms = listed.platforms;
}

// Only under the guard do programs know of failures, so only there do those change the order.
void arrange_as_for_programs(Report& report, const AllSettings& settings, const std::vector<PlatformReport>& failures) {
  Preferences preferences = settings.preferences;
  if (settings.guard.guards) preferences.failures = failures;
  filter::arrange(report, preferences);
  filter::mark_failures(report, failures);
}

// Many programs take the first device that they get.
void warn_of_failures_in_front(Report& report, const std::string& selector) {
  std::vector<std::string> terms = split_list(selector, ',');
  std::string first_failed;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) {
      if (device.rank == kHidden) continue;
      if (device.has_failed() && first_failed.empty()) first_failed = platform.name;
      if (device.has_failed()) terms.push_back('-' + device.id);
      if (!device.is_usable() || first_failed.empty()) continue;
      return report.findings.push_back({{Subject::Kind::driver, first_failed},
                                        Verdict::comes_first,
                                        Step::none,
                                        {{"selector", shell_word(join(terms, ","))}}});
    }
  }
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
    if (filter::mark_failures(report, {failure})) continue;
    failure.file.clear();  // behind a library, a driver that wraps another goes by that one's file
    filter::mark_failures(report, {failure});
  }
}

}  // namespace

Diagnosis unexplained(const Report& report, const Conclusion& conclusion) {
  Diagnosis diagnosis{report, conclusion, {}, {}};
  name_new_files(diagnosis.report.findings);
  for (const Finding& finding : diagnosis.report.findings) diagnosis.findings.push_back({finding});
  return diagnosis;
}

Diagnosis diagnose(const AllSettings& settings, Candidates candidates, Journal& journal) {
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
  if (!candidates.library_was_chosen) {
    for (const Finding& finding : find_unused(settings.drivers, findings)) findings.push_back(finding);
  }
  add_left_out(settings, findings);
  name_new_files(findings);

  Diagnosis diagnosis{screening.result, {}, {}, {}};
  Report& report = diagnosis.report;
  report.findings = findings;
  std::vector<PlatformReport> failures = screening.failures();
  if (!settings.guard.guards) add_platforms_that_fail_later(candidates, screening, trials, report, failures);
  arrange_as_for_programs(report, settings, failures);

  const Machine machine = survey(report.platforms);
  const Retrials retrials =
      retry(first_trials(candidates, screening, !own_drivers.empty()), machine, trials, settings.guard.cache_dir);
  add_image_faults(retrials, report);
  warn_of_failures_in_front(report, settings.preferences.of_user);
  diagnosis.findings = explain(report.findings, retrials, machine);
  diagnosis.gpus = trace_gpus(machine, diagnosis.findings);
  diagnosis.conclusion = headline(report, diagnosis.findings, diagnosis.gpus);
  const auto needs_help = [](const GpuState& gpu) { return gpu.needs_help(); };
  const bool does_a_gpu_need_help = std::any_of(diagnosis.gpus.begin(), diagnosis.gpus.end(), needs_help);
  if (diagnosis.conclusion.status == CLSHIM_STATUS_READY && !does_a_gpu_need_help)
    drop_needless_remedies(diagnosis.findings);
  std::string& summary = diagnosis.conclusion.summary;
  if (settings.core.disable) summary = concat({core::sentence_if_disabled(), " If it were on: ", summary});
  return diagnosis;
}

Diagnosis last_seen(const AllSettings& settings, const Candidates& candidates, const Journal& journal) {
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
  std::vector<PlatformReport> failures;
  guard::add_failures(seen, failures);
  arrange_as_for_programs(seen, settings, failures);
  Conclusion conclusion = conclude(seen);
  if (seen.platforms.empty()) conclusion.summary = "No guarded start has seen an OpenCL device yet.";
  return unexplained(seen, conclusion);
}

}  // namespace clshim_impl::diagnosis
