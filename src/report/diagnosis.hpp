// Reports that are made without loading anything into this process.
#pragma once

#include "base/candidates.hpp"
#include "base/settings.hpp"
#include "report/words.hpp"

namespace clshim_core::report {

struct Diagnosis {
  Report report;
  Conclusion conclusion;
};

// Tries every library and driver in helpers and looks for what is installed but unused.
Diagnosis diagnose(const Settings& settings, const Candidates& candidates, Journal& journal);

// The devices in the guard's cache, however old. Starts nothing.
Diagnosis last_seen(const Settings& settings, const Candidates& candidates, const Journal& journal);

}  // namespace clshim_core::report
