// Which devices programs see, and in which order. Every kind of report is arranged here, so that they agree.
#pragma once

#include "base/report.hpp"

namespace clshim_core::dispatch {

struct Wishes {
  std::string selector;
  std::vector<PlatformReport> failures;  // platforms with a device that failed its trial

  bool is_empty() const { return selector.empty() && failures.empty(); }
};

// Gives the devices their IDs and their ranks, and sorts by those. What is wrong with the selector becomes the last
// finding. False if the order and the choice are left to the drivers.
bool arrange(Report& report, const Wishes& wishes);

}  // namespace clshim_core::dispatch
