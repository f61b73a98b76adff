// Decides, from trials, what is safe to load.
#pragma once

#include "app/guard/trials.hpp"

namespace clshim_impl::guard {

struct Screening {
  Candidates safe;
  std::vector<Outcome> drivers;    // each candidate driver alone; a clash shows as its fault
  std::optional<Outcome> library;  // unless a driver ruled the library out
  Report result;                   // what loading `safe` gave in a helper
  std::optional<Finding> helper_fault;
  bool has_excused_trial = false;

  // Whether that candidate has a device alone, and the library's trial lacks its platform.
  bool is_missed_by_library(std::size_t driver) const;

  // Why each of the others is not among `safe`.
  std::vector<Finding> faults() const;
  // What the user must be told under the guard: those faults, the devices that failed, and the lack of a helper.
  std::vector<Finding> notices() const;
  std::vector<PlatformReport> failures() const;
};

// The platforms with a device that failed its trial.
void add_failures(const Report& report, std::vector<PlatformReport>& failures);

// It takes the spares that are not needed out of `candidates`, and so never loads them.
// The result is on the heap because it is large, and the thread that loads may have a small stack.
std::unique_ptr<Screening> screen(Candidates& candidates, const Trials& trials);

}  // namespace clshim_impl::guard
