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

  // Empty if it could not be made, and always on Windows.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

#ifdef _WIN32
TemporaryFolder::TemporaryFolder(const std::string& /*parent*/) {}
TemporaryFolder::~TemporaryFolder() { path_.clear(); }
#else
TemporaryFolder::TemporaryFolder(const std::string& parent) : path_(parent + "/XXXXXX") {
  make_folders(parent);
  if (mkdtemp(path_.data()) == nullptr) path_.clear();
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

// Each hiding variable alone, and then all together.
std::vector<Changes> ways_to_unhide() {
  std::vector<Changes> ways;
  Changes all;
  for (const std::string& entry : os::environment()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (cache::kind_of_variable(name) != cache::VariableKind::hides_devices) continue;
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

std::vector<std::string> device_names(const Report& report) {
  std::vector<std::string> names;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) names.push_back(device.name);
  }
  return sorted(names);
}

// A change that costs a device is no cure, however many it brings.
bool has_gained_devices(const Report& before, const Report& after) {
  const std::vector<std::string> old_names = device_names(before);
  const std::vector<std::string> names = device_names(after);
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
};

std::vector<Retrial> plan(const std::vector<FirstTrial>& first_trials, const Machine& machine) {
  std::vector<Retrial> retrials;
  for (const FirstTrial& first : first_trials) {
    const guard::Outcome& outcome = *first.outcome;
    if (has_failed(outcome)) retrials.push_back({&first, instruction::kWatch});
    if (outcome.fault) continue;
    if (has_images_to_try(outcome.report)) retrials.push_back({&first, instruction::kImages});
    if (!has_failed(outcome) && (machine.unserved_gpus().empty() || outcome.report.platforms.empty())) continue;
    for (const Changes& way : ways_to_unhide()) retrials.push_back({&first, instruction::kList, way});
    for (const Changes& way : ways_to_enable(outcome.report, machine))
      retrials.push_back({&first, instruction::kList, way});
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

// All run side by side.
std::vector<guard::Outcome> run_all(const std::vector<Retrial>& retrials, const guard::Trials& trials,
                                    std::vector<guard::RetrialOrder>& orders) {
  std::vector<Candidates> sets;
  for (const Retrial& retrial : retrials) {
    sets.push_back(retrial.first->candidates);
    std::string& instructions = orders.emplace_back().instructions = retrial.instruction;
    for (const std::string& change : retrial.changes) instructions += '\n' + change;
  }
  return trials.run(sets, {}, orders.data());
}

// A driver that lists nothing is usually just idle, so that one is tried only if it was seen to use a cache.
void try_with_empty_cache(const FirstTrial& first, const guard::Trials& trials, const std::string& cache_dir,
                          Retrials& results) {
  const std::vector<std::string> names = subject_names(*first.outcome);
  const std::string above = store::own_folder(cache_dir, "scratch");
  if (names.empty() || above.empty()) return;
  const Evidence& watched = evidence_on(names[0], results.evidence);
  const bool lists_nothing = !first.outcome->fault && device_names(first.outcome->report).empty();
  if (watched.cache.folder.empty() && (lists_nothing || watched.why_unwatched.empty())) return;

  const os::TemporaryFolder folder(above);
  if (folder.path().empty()) return;
  std::vector<guard::RetrialOrder> orders;
  const guard::Outcome outcome =
      run_all({{&first, instruction::kRepeat, variables_for_cache_in(folder.path())}}, trials, orders)[0];
  const bool works = !outcome.fault && !has_failed(outcome) && !device_names(outcome.report).empty();
  for (const std::string& name : names) evidence_on(name, results.evidence).works_with_empty_cache = works;
}

}  // namespace

bool is_failed_trial(const Finding& finding) {
  switch (finding.verdict) {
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
  const std::vector<Retrial> retrials = plan(first_trials, machine);
  std::vector<guard::RetrialOrder> orders;
  const std::vector<guard::Outcome> outcomes = run_all(retrials, trials, orders);

  Retrials results;
  for (std::size_t i = 0; i < retrials.size(); ++i) {
    const guard::Outcome& first = *retrials[i].first->outcome;
    const std::string_view kind = retrials[i].instruction;
    if (kind == instruction::kImages) add_image_faults(first.report, outcomes[i], results);
    const bool is_cure = kind == instruction::kList && has_gained_devices(first.report, outcomes[i].report);
    for (const std::string& name : subject_names(first)) {
      Evidence& evidence = evidence_on(name, results.evidence);
      if (kind == instruction::kWatch) read_watched(orders[i].child, evidence);
      if (is_cure && evidence.cure.empty()) evidence.cure = retrials[i].changes;
    }
  }
  for (const FirstTrial& first : first_trials) {
    if (has_failed(*first.outcome)) try_with_empty_cache(first, trials, cache_dir, results);
  }
  return results;
}

}  // namespace clshim_impl::diagnosis
