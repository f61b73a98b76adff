// The guard in the C API.
#include "core/api/loader.hpp"
#include "diagnosis/retrial_work.hpp"
#include "full/settings.hpp"
#include "guard/helper_work.hpp"
#include "guard/helpers.hpp"
#include "guard/program.hpp"
#include "guard/trial_cache.hpp"
#include "os/processes.hpp"

using namespace clshim_core;

void clshim_forget_verdicts() try {
  Observer ignoring;
  const GuardSettings settings = full::current_settings(ignoring).guard;
  for (const std::string& file : guard::files_of_all_programs(guard::recovery_folder(settings.cache_dir))) {
    os::remove_file(file);
  }
  guard::TrialCache(settings).clear();
} catch (const std::exception&) {  // without memory some files stay
}

void clshim_run_helper() try {
  const std::string request = os::helper_job();
  if (!request.empty()) guard::work_as_helper(request, api::own_code(), &diagnosis::run_retrial);
  guard::use_program_as_helper();
} catch (const std::exception&) {  // without memory it is no helper
}
