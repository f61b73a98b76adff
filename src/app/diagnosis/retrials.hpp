// Second trials, which gather evidence on the drivers that failed and try images on those that passed.
#pragma once

#include "app/diagnosis/driver_cache.hpp"
#include "app/diagnosis/machine.hpp"
#include "app/diagnosis/refusals.hpp"
#include "app/guard/trials.hpp"

namespace clshim_impl::diagnosis {

struct Evidence {
  std::string subject_name;
  std::string error;  // with which the driver listed nothing
  std::string last_words;
  std::vector<Refusal> refusals;
  std::string why_unwatched;
  // The driver has more devices after these changes to variables. NAME=value sets one, and NAME unsets it.
  std::vector<std::string> cure;
  DriverCache cache;  // the one that it was seen to use; its folder may be empty
  bool works_with_empty_cache = false;
};

// A driver or the library, and what its first trial showed.
struct FirstTrial {
  Candidates candidates;
  const guard::Outcome* outcome;
};

struct Retrials {
  std::vector<Evidence> evidence;
  std::vector<Finding> image_faults;
  std::vector<PlatformReport> image_failures;  // the platforms with a device that has such a fault
};

// Whether the driver was loaded and then did not deliver. A hang is left out, since a retrial would take as long again.
bool is_failed_trial(const Finding& finding);

// `cache_dir` is the setting.
Retrials retry(const std::vector<FirstTrial>& first_trials, const Machine& machine, const guard::Trials& trials,
               const std::string& cache_dir);

}  // namespace clshim_impl::diagnosis
