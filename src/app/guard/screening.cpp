
#include <algorithm>
#include <utility>

#include "app/guard/trials.hpp"

namespace clshim_impl::guard {
namespace {

using Indices = std::vector<std::size_t>;

// 2 with a GPU, 1 with another device, and 0 with none.
int worth_of(const Report& report) {
  int worth = 0;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) {
      worth = std::max(worth, (device.type & CL_DEVICE_TYPE_GPU) != 0 ? 2 : 1);
    }
  }
  return worth;
}

bool is_fault(const Outcome& outcome) { return outcome.fault.has_value(); }

class Screener {
 public:
  Screener(const Candidates& candidates, const Trials& trials, Screening& screening)
      : candidates_(candidates), trials_(trials), screening_(screening) {}

  void run() {
    // The library's trial runs beside the others to save a round, and counts only if they all pass.
    std::vector<Candidates> sets(candidates_.drivers.size() + (candidates_.libraries.empty() ? 0 : 1));
    for (std::size_t i = 0; i < candidates_.drivers.size(); ++i) sets[i].drivers.push_back(candidates_.drivers[i]);
    if (!candidates_.libraries.empty()) {
      sets.back().libraries = candidates_.libraries;
      sets.back().library_was_chosen = candidates_.library_was_chosen;
      sets.back().library_breaks_icd2 = candidates_.library_breaks_icd2;
      if (candidates_.library_breaks_icd2) sets.back().drivers = candidates_.drivers;
    }
    screening_.drivers = noted(trials_.run(sets, candidates_.drivers));
    if (!candidates_.libraries.empty()) take_library_outcome();
    if (screening_.result.platforms.empty()) try_survivors_together();

    // The library loads every driver, so it is not to blame for a clash, and cannot be used with one left out.
    if (any_driver_is_out()) screening_.library.reset();
    Candidates& safe = screening_.safe = candidates_;
    if (any_driver_is_out() || (screening_.library && screening_.library->fault)) safe.libraries.clear();
    safe.drivers.clear();
    for (std::size_t i = 0; i < candidates_.drivers.size(); ++i) {
      if (!screening_.drivers[i].fault) safe.drivers.push_back(candidates_.drivers[i]);
    }
  }

 private:
  bool any_driver_is_out() const { return std::any_of(screening_.drivers.begin(), screening_.drivers.end(), is_fault); }

  void take_library_outcome() {
    Outcome library = std::move(screening_.drivers.back());
    screening_.drivers.pop_back();
    screening_.has_library_passed = !library.report.platforms.empty();
    if (any_driver_is_out() || !library.was_tried) return;
    screening_.result = Report(library.report);
    screening_.library = std::move(library);
  }

  std::vector<Outcome> noted(std::vector<Outcome> outcomes) {
    for (const Outcome& outcome : outcomes) {
      if (outcome.helper_fault) screening_.helper_fault.emplace(*outcome.helper_fault);
      if (outcome.was_excused) screening_.has_excused_trial = true;
    }
    return outcomes;
  }

  // Each group loads in the order of registration, as it will in the application.
  std::vector<Outcome> try_drivers(const std::vector<Indices>& groups) {
    std::vector<Candidates> sets;
    for (const Indices& group : groups) {
      Candidates& set = sets.emplace_back();
      set.keeps_order = candidates_.keeps_order;
      for (std::size_t i = 0; i < candidates_.drivers.size(); ++i) {
        if (std::count(group.begin(), group.end(), i) != 0) set.drivers.push_back(candidates_.drivers[i]);
      }
    }
    return noted(trials_.run(sets));
  }

  // The drivers that got into a process and survived, those most worth keeping first.
  Indices survivors() const {
    Indices loaded;
    for (const int worth : {2, 1, 0}) {
      for (std::size_t i = 0; i < screening_.drivers.size(); ++i) {
        const Outcome& alone = screening_.drivers[i];
        const bool opened = !alone.report.platforms.empty() || alone.report.findings.empty() ||
                            alone.report.findings[0].step != Step::load;
        if (alone.was_tried && !alone.fault && opened && worth_of(alone.report) == worth) loaded.push_back(i);
      }
    }
    return loaded;
  }

  void try_survivors_together() {
    for (Indices group = survivors(); !group.empty(); group = survivors()) {
      const std::vector<Outcome> tried = group.size() > 1 ? try_drivers({group}) : std::vector<Outcome>();
      const Outcome& together = tried.empty() ? screening_.drivers[group[0]] : tried[0];
      // If the application gave up waiting for their trial together, the drivers that passed alone are used.
      if (!together.fault || together.fault->verdict == Verdict::given_up) {
        if (!together.report.platforms.empty()) screening_.result = Report(together.report);
        return;
      }
      drop_one_that_clashes(group, *together.fault);
    }
  }

  // Drops the first driver that fails together with those before it. This also settles clashes of three or more.
  void drop_one_that_clashes(const Indices& group, const Finding& fault_of_all) {
    std::vector<Indices> growing;
    for (auto end = group.begin() + 2; end != group.end(); ++end) growing.emplace_back(group.begin(), end);
    const std::vector<Outcome> grown = try_drivers(growing);
    const auto failed = std::find_if(grown.begin(), grown.end(), is_fault);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): is_fault has checked it
    const Finding& fault = failed != grown.end() ? *failed->fault : fault_of_all;
    const auto loser = group.begin() + (failed - grown.begin()) + 1;

    std::vector<Indices> pairs;
    for (auto other = group.begin(); other != loser; ++other) pairs.push_back({*other, *loser});
    const std::vector<Outcome> paired = pairs.size() > 1 ? try_drivers(pairs) : std::vector<Outcome>(1);
    const bool has_one_partner = std::any_of(paired.begin(), paired.end(), is_fault);
    std::vector<std::string> partners;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (paired[i].fault || !has_one_partner) partners.push_back(candidates_.drivers[group[i]].name);
    }

    Subject driver = candidates_.drivers[*loser];
    driver.file = os::locate_library(driver.library);
    screening_.drivers[*loser].fault = Finding(driver, Verdict::clash, fault.step,
                                               {{"partners", join(partners, " and ")}, {"fault", detail_of(fault)}});
  }

  const Candidates& candidates_;
  const Trials& trials_;
  Screening& screening_;
};

}  // namespace

std::vector<Finding> Screening::faults() const {
  std::vector<Finding> found;
  for (const Outcome& alone : drivers) {
    if (alone.fault) found.push_back(*alone.fault);
  }
  if (library && library->fault) found.push_back(*library->fault);
  return found;
}

std::vector<Finding> Screening::notices() const {
  std::vector<Finding> found = faults();
  for (Finding& fault : found) {
    if (fault.verdict != Verdict::given_up) fault.notice = "The guard leaves it out.";
  }
  const auto add_errors = [&](const Outcome& outcome) {
    for (const Finding& finding : outcome.report.findings) {
      const Verdict verdict = finding.verdict;
      if (verdict == Verdict::trial_error || verdict == Verdict::build_error || verdict == Verdict::wrong_result) {
        found.emplace_back(finding).notice = "The guard hides that device.";
      }
    }
  };
  for (const Outcome& outcome : drivers) add_errors(outcome);
  if (library && drivers.empty()) add_errors(*library);
  if (helper_fault)
    found.emplace_back(*helper_fault).notice = "The guard needs clshim-helper beside the program or its library.";
  return found;
}

std::vector<PlatformReport> Screening::failures() const {
  std::vector<PlatformReport> platforms;
  for (const Outcome& alone : drivers) add_failures(alone.report, platforms);
  add_failures(result, platforms);
  return platforms;
}

void add_failures(const Report& report, std::vector<PlatformReport>& failures) {
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) {
      if (device.has_failed()) failures.push_back(platform);
    }
  }
}

std::unique_ptr<Screening> screen(const Candidates& candidates, const Trials& trials) {
  auto screening = std::make_unique<Screening>();
  Screener(candidates, trials, *screening).run();
  return screening;
}

}  // namespace clshim_impl::guard
