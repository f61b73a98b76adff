#include "guard/screening.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "os/libraries.hpp"

namespace clshim::guard {
namespace {

using Indices = std::vector<std::size_t>;

Candidates only_libraries(const Candidates& all) { return {all.libraries, {}, all.library_was_chosen}; }

bool has_gpu(const Report& report) {
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) {
      if ((device.type & CL_DEVICE_TYPE_GPU) != 0) return true;
    }
  }
  return false;
}

bool is_fault(const Outcome& outcome) { return outcome.fault.has_value(); }

class Screener {
 public:
  Screener(const Candidates& candidates, const Trials& trials) : candidates_(candidates), trials_(trials) {}

  Screening run() {
    std::vector<Indices> singles;
    for (std::size_t i = 0; i < candidates_.drivers.size(); ++i) singles.push_back({i});
    screening_.drivers = try_drivers(singles);

    if (!candidates_.libraries.empty() && !any_driver_is_out() && !screening_.helper_fault) {
      screening_.library = noted(trials_.run({only_libraries(candidates_)}, candidates_.drivers))[0];
      screening_.result = screening_.library->report;
    }
    if (screening_.result.platforms.empty() && !screening_.helper_fault) try_survivors_together();

    screening_.safe = candidates_;
    if (screening_.helper_fault && !any_driver_is_out()) return screening_;
    // The library loads every driver, so it is not to blame for a clash, and cannot be used with one left out.
    if (any_driver_is_out()) screening_.library.reset();
    if (!screening_.library || screening_.library->fault) screening_.safe.libraries.clear();
    screening_.safe.drivers.clear();
    for (std::size_t i = 0; i < candidates_.drivers.size(); ++i) {
      if (!screening_.drivers[i].fault) screening_.safe.drivers.push_back(candidates_.drivers[i]);
    }
    return screening_;
  }

 private:
  bool any_driver_is_out() const { return std::any_of(screening_.drivers.begin(), screening_.drivers.end(), is_fault); }

  std::vector<Outcome> noted(std::vector<Outcome> outcomes) {
    for (const Outcome& outcome : outcomes) {
      if (outcome.helper_fault) screening_.helper_fault = outcome.helper_fault;
    }
    return outcomes;
  }

  // Each group loads in the order of registration, as it will in the application.
  std::vector<Outcome> try_drivers(std::vector<Indices> groups) {
    std::vector<Candidates> sets;
    for (Indices& group : groups) {
      std::sort(group.begin(), group.end());
      Candidates& set = sets.emplace_back();
      for (const std::size_t i : group) set.drivers.push_back(candidates_.drivers[i]);
    }
    return noted(trials_.run(sets));
  }

  // The drivers that got into a process and survived, those most worth keeping first.
  Indices survivors() const {
    Indices loaded;
    for (std::size_t i = 0; i < screening_.drivers.size(); ++i) {
      const Outcome& alone = screening_.drivers[i];
      const bool opened = alone.report.findings.empty() || alone.report.findings[0].step != "load";
      if (!alone.fault && opened) loaded.push_back(i);
    }
    const auto worth = [&](std::size_t i) {
      const Report& report = screening_.drivers[i].report;
      return has_gpu(report) ? 2 : !report.platforms.empty() && !report.platforms[0].devices.empty() ? 1 : 0;
    };
    std::stable_sort(loaded.begin(), loaded.end(), [&](std::size_t a, std::size_t b) { return worth(a) > worth(b); });
    return loaded;
  }

  void try_survivors_together() {
    for (Indices group = survivors(); !group.empty(); group = survivors()) {
      const Outcome together = group.size() == 1 ? screening_.drivers[group[0]] : try_drivers({group})[0];
      if (!together.fault) {
        if (!together.report.platforms.empty()) screening_.result = together.report;
        return;
      }
      drop_one_that_clashes(group, *together.fault);
    }
  }

  // The first driver that cannot join those before it goes. This also settles clashes of three or more.
  void drop_one_that_clashes(const Indices& group, Finding fault) {
    std::vector<Indices> growing;
    for (auto end = group.begin() + 2; end != group.end(); ++end) growing.emplace_back(group.begin(), end);
    const std::vector<Outcome> grown = try_drivers(growing);
    const auto failed = std::find_if(grown.begin(), grown.end(), is_fault);
    if (failed != grown.end()) fault = failed->fault.value_or(fault);
    const auto loser = group.begin() + (failed - grown.begin()) + 1;

    std::vector<Indices> pairs;
    for (auto other = group.begin(); other != loser; ++other) pairs.push_back({*other, *loser});
    const std::vector<Outcome> paired = pairs.size() > 1 ? try_drivers(pairs) : std::vector<Outcome>(1);
    const bool has_one_partner = std::any_of(paired.begin(), paired.end(), is_fault);
    std::vector<std::string> partners;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (paired[i].fault || !has_one_partner) partners.push_back(candidates_.drivers[group[i]].subject);
    }

    const Candidate& driver = candidates_.drivers[*loser];
    screening_.drivers[*loser].fault =
        Finding{"driver",
                driver.subject,
                os::locate_library(driver.library),
                "clash",
                fault.step,
                "works alone, but together with " + join(partners, " and ") + " it " + fault.detail,
                "Remove one of these drivers. CLSHIM_GUARD=1 makes programs that use clshim leave this one out."};
  }

  const Candidates& candidates_;
  const Trials& trials_;
  Screening screening_;
};

}  // namespace

std::vector<Finding> Screening::findings() const {
  std::vector<Finding> found;
  const auto add = [&](const Outcome& outcome, bool with_errors) {
    if (outcome.fault) found.push_back(*outcome.fault);
    for (const Finding& finding : outcome.report.findings) {
      if (with_errors && finding.verdict == "error") found.push_back(finding);
    }
  };
  for (const Outcome& outcome : drivers) add(outcome, true);
  if (library) add(*library, drivers.empty());
  if (helper_fault) found.push_back(*helper_fault);
  return found;
}

Screening screen(const Candidates& candidates, const Trials& trials) { return Screener(candidates, trials).run(); }

Report recall(const Candidates& candidates, const Trials& trials) {
  std::vector<Candidates> sets;
  std::vector<std::string> files;
  for (const Candidate& driver : candidates.drivers) {
    const std::string file = os::real_library_file(driver.library);
    if (std::find(files.begin(), files.end(), file) == files.end()) sets.push_back({{}, {driver}});
    files.push_back(file);
  }
  if (sets.empty() && !candidates.libraries.empty()) sets.push_back(only_libraries(candidates));

  Report seen;
  for (const Candidates& set : sets) {
    const std::optional<Outcome> outcome = trials.recall(set);
    if (!outcome) continue;
    const std::vector<PlatformReport>& platforms = outcome->report.platforms;
    seen.platforms.insert(seen.platforms.end(), platforms.begin(), platforms.end());
  }
  return seen;
}

}  // namespace clshim::guard
