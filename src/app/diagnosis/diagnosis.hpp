// Reports that are made without loading anything into this process.
#pragma once

#include "app/diagnosis/gpu_links.hpp"
#include "app/drivers/candidates.hpp"
#include "app/filter/arrangement.hpp"
#include "app/guard/settings.hpp"

namespace clshim_impl::diagnosis {

// The settings that decide what a program would see.
struct Circumstances {
  Settings core;
  DriverSettings drivers;
  GuardSettings guard;
  choice::Preferences preferences;
};

struct Diagnosis {
  Report report;
  Conclusion conclusion;
  std::vector<Explained> findings;  // those of the report
  std::vector<GpuState> gpus;
};

// For a report that comes with no evidence.
Diagnosis unexplained(const Report& report, const Conclusion& conclusion);

// Tries every library and driver in helpers, and looks for the causes of what does not work.
Diagnosis diagnose(const Circumstances& settings, Candidates candidates, Journal& journal);

// The devices in the guard's cache, however old. Starts nothing.
Diagnosis last_seen(const Circumstances& settings, const Candidates& candidates, const Journal& journal);

}  // namespace clshim_impl::diagnosis
