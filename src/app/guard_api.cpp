// The guard in the C API.
#include <clshim/clshim.h>
#include "app/diagnosis/retrial_work.hpp"
#include "app/guard/helper_work.hpp"
#include "app/guard/helpers.hpp"
#include "app/guard/program.hpp"
#include "app/guard/trial_cache.hpp"
#include "app/os/processes.hpp"
#include "app/settings.hpp"
#include "kit/os/files.hpp"

using namespace clshim_impl;

void clshim_forget_verdicts() try {
  Observer ignoring;
  const GuardSettings settings = app::current_settings(ignoring).guard;
  for (const std::string& file : guard::files_of_all_programs(guard::recovery_folder(settings.cache_dir))) {
    os::remove_file(file);
  }
  guard::TrialCache(settings).clear();
} catch (const std::exception&) {  // without memory some files stay
}

void clshim_run_helper() try {
  const std::string request = os::helper_job();
  if (!request.empty()) guard::work_as_helper(request, &diagnosis::run_retrial);
  guard::use_program_as_helper();
} catch (const std::exception&) {  // without memory it is no helper
}
