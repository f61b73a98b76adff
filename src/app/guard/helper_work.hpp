#pragma once

#include "app/guard/trial_run.hpp"

namespace clshim_impl::guard {

using TrialRunner = decltype(&run_trial);

// Does the job that this process was started for as a helper, and ends the process. A job with instructions goes to
// `run_instructed`.
[[noreturn]] void work_as_helper(const std::string& request, TrialRunner run_instructed);

}  // namespace clshim_impl::guard
