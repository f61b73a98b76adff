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
  bool has_library_passed = false;  // and has a platform, whatever the drivers did alone

  // Why each of the others is not among `safe`.
  std::vector<Finding> faults() const;
  // What the user must be told under the guard: those faults, the devices that failed, and the lack of a helper.
  std::vector<Finding> notices() const;
  std::vector<PlatformReport> failures() const;
};

// The platforms with a device that failed its trial.
void add_failures(const Report& report, std::vector<PlatformReport>& failures);

// It leaves the candidates' repairs untried.
// The result is on the heap because it is large, and the thread that loads may have a small stack.
std::unique_ptr<Screening> screen(const Candidates& candidates, const Trials& trials);

}  // namespace clshim_impl::guard
