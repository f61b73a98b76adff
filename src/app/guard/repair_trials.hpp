// Decides, before anything is loaded into the program, which of the drivers that the system's loader misses are used.
// Each must run a kernel in a helper, beside the other drivers, add a device, and leave every other device as it was.
#pragma once

#include "app/guard/trials.hpp"

namespace clshim_impl::guard {

struct RepairDecision {
  Candidates candidates;          // what to load: as before if nothing is repaired, and otherwise only drivers
  Report report;                  // what that gave in its trial
  std::vector<Subject> needed;    // the repairs, apart from those for a GPU that another driver serves
  std::vector<Finding> findings;  // what is repaired, and what is not and why
};

// The result is on the heap because it is large, and the thread that loads may have a small stack.
std::unique_ptr<RepairDecision> decide_repairs(const Candidates& candidates, const Trials& trials);

// For a program that has no folder in which to keep a mark.
std::vector<Finding> refuse_repairs(const Candidates& candidates);

}  // namespace clshim_impl::guard
