// Choosing and running the retrials that a failure calls for.
#include <algorithm>
#include <string>

#include "diagnosis/evidence.hpp"

#ifndef _WIN32
#include <ftw.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#endif

namespace clshim_impl::os {

// ---- A temporary folder ----

// A new folder, which goes again with all that is in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& parent);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  // Empty without a parent, if it could not be made, and always on Windows.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

#ifdef _WIN32
TemporaryFolder::TemporaryFolder(const std::string& /*parent*/) {}
TemporaryFolder::~TemporaryFolder() { path_.clear(); }
#else
TemporaryFolder::TemporaryFolder(const std::string& parent) : path_(parent + "/XXXXXX") {
  if (!parent.empty()) make_folders(parent);
  if (parent.empty() || mkdtemp(path_.data()) == nullptr) path_.clear();
}

TemporaryFolder::~TemporaryFolder() {
  constexpr int kMostOpenFolders = 16;
  const auto remove_one = [](const char* path, const struct stat*, int, FTW*) { return std::remove(path); };
  if (!path_.empty()) nftw(path_.c_str(), remove_one, kMostOpenFolders, FTW_DEPTH | FTW_PHYS);
}
#endif

}  // namespace clshim_impl::os

namespace clshim_impl::diagnosis {
namespace {

// ---- Retrials ----

using Changes = std::vector<std::string>;

// Many drivers say why they fail only when these ask them to. A library may load any of them.
Changes logging_variables() {
  Changes all = {"POCL_DEBUG=err"};
  for (const Vendor* vendor : drivers::kGpuMakers) {
    for (const std::string& setting : split_list(vendor->logging, ' ')) all.push_back(setting);
  }
  return all;
}

// Each variable of that kind alone, and then all together.
std::vector<Changes> ways_without(cache::VariableKind kind) {
  std::vector<Changes> ways;
  Changes all;
  for (const std::string& entry : os::environment()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (cache::kind_of_variable(name) != kind) continue;
    ways.push_back({name});
    all.push_back(name);
  }
  if (all.size() > 1) ways.push_back(all);
  return ways;
}

// Mesa's rusticl lists no GPU until it is asked to.
std::vector<Changes> ways_to_enable(const Report& report, const Machine& machine) {
  std::vector<Changes> ways;
  if (report.platforms.empty() || report.platforms[0].name != "rusticl") return ways;
  const std::string as_it_is = machine.rusticl_enable_for({});
  const auto add = [&](const std::vector<os::Gpu>& gpus) {
    const std::string value = machine.rusticl_enable_for(gpus);
    const Changes way = {"RUSTICL_ENABLE=" + value};
    if (value != as_it_is && std::count(ways.begin(), ways.end(), way) == 0) ways.push_back(way);
  };
  add(machine.unserved_gpus());
  for (const os::Gpu& gpu : machine.unserved_gpus()) add({gpu});
  return ways;
}

std::vector<std::string> device_names(const Report& report, bool counts_failed) {
  std::vector<std::string> names;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) {
      if (counts_failed || !device.has_failed()) names.push_back(device.name);
    }
  }
  return sorted(names);
}

// A change that costs a device is no cure, however many it brings. A trial that only lists cannot mend a failed one.
bool has_gained_devices(const Report& before, const Report& after, bool has_only_listed) {
  const std::vector<std::string> old_names = device_names(before, has_only_listed);
  const std::vector<std::string> names = device_names(after, has_only_listed);
  return names.size() > old_names.size() &&
         std::includes(names.begin(), names.end(), old_names.begin(), old_names.end());
}

bool has_images_to_try(const Report& report) {
  bool has_images = false;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) {
      if (device.has_failed()) return false;
      has_images = has_images || device.has_images;
    }
  }
  return has_images;
}

bool has_failed(const guard::Outcome& outcome) {
  const std::vector<Finding>& findings = outcome.report.findings;
  return outcome.fault ? is_failed_trial(*outcome.fault)
                       : std::any_of(findings.begin(), findings.end(), is_failed_trial);
}

struct Retrial {
  const FirstTrial* first;
  const char* instruction;
  Changes changes = {};
  bool has_empty_cache = false;
};

std::vector<Retrial> plan_first_round(const std::vector<FirstTrial>& first_trials, const Machine& machine) {
  std::vector<Retrial> retrials;
  for (const FirstTrial& first : first_trials) {
    const guard::Outcome& outcome = *first.outcome;
    const auto add = [&](const char* instruction, const std::vector<Changes>& ways) {
      for (const Changes& way : ways) retrials.push_back({&first, instruction, way});
    };
    if (has_failed(outcome)) add(instruction::kWatch, {logging_variables()});
    if (has_images_to_try(outcome.report)) retrials.push_back({&first, instruction::kImages});
    if (!has_failed(outcome) && (machine.unserved_gpus().empty() || outcome.report.platforms.empty())) continue;
    // A device that a variable hides may be another user's, so it is only listed.
    if (!outcome.fault || outcome.fault->step <= Step::list_devices) {
      add(instruction::kList, ways_without(cache::VariableKind::hides_devices));
      add(instruction::kList, ways_to_enable(outcome.report, machine));
    }
    // Without these, another loader might bring other drivers, and that would cure nothing.
    if (first.candidates.libraries.empty() || first.candidates.library_was_chosen)
      add(instruction::kRepeat, ways_without(cache::VariableKind::steers_linker));
  }
  return retrials;
}

// A driver has one name. A library has those of all its platforms too.
std::vector<std::string> subject_names(const guard::Outcome& outcome) {
  if (outcome.fault) return {outcome.fault->subject.name};
  std::vector<std::string> names;
  for (const Finding& finding : outcome.report.findings) {
    if (std::count(names.begin(), names.end(), finding.subject.name) == 0) names.push_back(finding.subject.name);
  }
  return names;
}

Evidence& evidence_on(const std::string& subject_name, std::vector<Evidence>& all) {
  for (Evidence& evidence : all) {
    if (evidence.subject_name == subject_name) return evidence;
  }
  all.emplace_back().subject_name = subject_name;
  return all.back();
}

void read_watched(const os::Child& child, Evidence& evidence) {
  evidence.last_words = guard::last_words(child.output);
  for (const guard::Fields& f : guard::records(child.channel)) {
    if (f[0] == record::kRefusal)
      evidence.refusals.push_back({f[1], guard::number<Refusal::Kind>(f[2]), guard::number<int>(f[3])});
    if (f[0] == record::kError && f[1] == evidence.subject_name) evidence.error = f[2];
    if (f[0] == record::kCache) evidence.cache = {f[1], f[2]};
    if (f[0] == record::kUnwatched) evidence.why_unwatched = f[1];
  }
}

std::vector<std::string> files_loaded_by(const os::Child& child) {
  std::vector<std::string> files;
  for (const guard::Fields& f : guard::records(child.channel)) {
    if (f[0] == "file") files.push_back(f[1]);
  }
  return files;
}

void add_image_faults(const Report& first_report, const guard::Outcome& outcome, Retrials& results) {
  if (!outcome.fault) {
    for (const Finding& fault : outcome.report.findings) results.image_faults.push_back(fault);
    return guard::add_failures(outcome.report, results.image_failures);
  }
  if (outcome.fault->step != Step::images) return;
  Finding& fault = results.image_faults.emplace_back(*outcome.fault);
  const std::string culprit = fault.fact("entered");
  for (PlatformReport platform : first_report.platforms) {
    // Behind a library a platform goes by its own name.
    if (fault.subject.name != culprit && platform.name != culprit) continue;
    for (DeviceReport& device : platform.devices) {
      if (device.has_images) device.failure = detail_of(fault);
    }
    results.image_failures.push_back(platform);
  }
  if (fault.subject.name != culprit) fault.subject = {Subject::Kind::driver, culprit};
}

// The folder of the driver's real file, if that holds a library which the driver has missed. Otherwise it is empty.
std::string folder_with_missed_library(const FirstTrial& first, const Evidence& watched) {
  for (const Subject& driver : first.candidates.drivers) {
    for (const Refusal& refusal : watched.refusals) {
      const std::string name = missed_library(refusal);
      std::string folder = name.empty() ? "" : drivers::folder_with(name, driver.library);
      if (!folder.empty() && os::is_safe_from_other_users(concat({folder, "/", name}))) return folder;
    }
  }
  return {};
}

// All run side by side.
void run_round(const std::vector<Retrial>& retrials, const guard::Trials& trials, Retrials& results) {
  std::vector<Candidates> sets;
  std::vector<guard::RetrialOrder> orders;
  for (const Retrial& retrial : retrials) {
    sets.push_back(retrial.first->candidates);
    orders.push_back({retrial.instruction, retrial.changes});
  }
  const std::vector<guard::Outcome> outcomes = trials.run(sets, {}, orders.data());
  for (std::size_t i = 0; i < retrials.size(); ++i) {
    const guard::Outcome& first = *retrials[i].first->outcome;
    const std::string& kind = orders[i].instructions;
    if (kind == instruction::kImages) add_image_faults(first.report, outcomes[i], results);
    const bool is_cure = (kind == instruction::kList || kind == instruction::kRepeat) &&
                         has_gained_devices(first.report, outcomes[i].report, kind == instruction::kList);
    for (const std::string& name : subject_names(first)) {
      Evidence& evidence = evidence_on(name, results.evidence);
      if (kind == instruction::kWatch) read_watched(orders[i].child, evidence);
      if (!is_cure || !evidence.cure.empty()) continue;
      evidence.works_with_empty_cache = retrials[i].has_empty_cache;
      if (!retrials[i].has_empty_cache) evidence.cure = orders[i].changes;
      evidence.files_after_cure = files_loaded_by(orders[i].child);
    }
  }
}

// Tries what the watched trial suggests: a library that lies beside the driver, and an empty cache.
void try_remedies(const FirstTrial& first, const guard::Trials& trials, const std::string& cache_dir,
                  Retrials& results) {
  const std::vector<std::string> names = subject_names(*first.outcome);
  if (names.empty()) return;
  const Evidence& watched = evidence_on(names[0], results.evidence);
  if (!watched.cure.empty()) return;
  std::vector<Retrial> retrials;
  if (const std::string folder = folder_with_missed_library(first, watched); !folder.empty())
    retrials.push_back({&first, instruction::kRepeat, {"LD_LIBRARY_PATH=" + library_path_with(folder)}});

  // A driver that lists nothing is usually just idle, so that one must have been seen to use a cache.
  const bool lists_nothing = !first.outcome->fault && device_names(first.outcome->report, true).empty();
  const bool may_have_cache = !watched.cache.folder.empty() || (!lists_nothing && !watched.why_unwatched.empty());
  const os::TemporaryFolder empty(may_have_cache ? store::own_folder(cache_dir, "scratch") : "");
  if (!empty.path().empty())
    retrials.push_back({&first, instruction::kRepeat, variables_for_cache_in(empty.path()), true});
  run_round(retrials, trials, results);
}

}  // namespace

bool is_failed_trial(const Finding& finding) {
  switch (finding.verdict) {
    case Verdict::refused:
    case Verdict::library_without_platform:
    case Verdict::driver_without_platform:
    case Verdict::no_devices:
    case Verdict::trial_error:
    case Verdict::build_error:
    case Verdict::wrong_result:
    case Verdict::crash:
    case Verdict::exit:
    case Verdict::exception:
      return true;
    default:
      return false;
  }
}

Retrials retry(const std::vector<FirstTrial>& first_trials, const Machine& machine, const guard::Trials& trials,
               const std::string& cache_dir) {
  Retrials results;
  run_round(plan_first_round(first_trials, machine), trials, results);
  for (const FirstTrial& first : first_trials) {
    if (has_failed(*first.outcome)) try_remedies(first, trials, cache_dir, results);
  }
  return results;
}

}  // namespace clshim_impl::diagnosis
