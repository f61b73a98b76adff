// The functions of <clshim/clshim.h> that need no diagnosis.
#include <clshim/clshim.h>

#include "app/start.hpp"

using namespace clshim_impl;

namespace {

std::atomic<int> running_starts{0};

}  // namespace

cl_int clshim_start_in_background(clshim_status_callback callback, void* user_data) {
  app::call_off_for_loading();
  os::pin_own_shared_object();
  core::freeze_options();
  ++running_starts;
  cl_int error = CL_OUT_OF_RESOURCES;
  try {
    const auto start = [=] {
      const clshim_status status = core::status_code();
      --running_starts;
      if (callback != nullptr) callback(status, user_data);
    };
    if (os::start_thread(start)) return CL_SUCCESS;
  } catch (const std::exception&) {
    error = CL_OUT_OF_HOST_MEMORY;
  }
  --running_starts;
  return error;
}

clshim_status clshim_peek_status() {
  const bool is_starting = running_starts > 0;
  const core::Phase phase = core::phase();
  if (phase == core::Phase::failed && !is_starting) return CLSHIM_STATUS_FAILED;
  if (phase == core::Phase::ready && core::are_all_devices_listed()) return core::status_code();
  return is_starting || phase == core::Phase::loading ? CLSHIM_STATUS_LOADING : CLSHIM_STATUS_UNKNOWN;
}

void clshim_give_up_trials() { os::CallOff::call(); }

void clshim_forget_verdicts() try {
  Journal ignoring;
  const GuardSettings settings = complete_settings(core::read_settings(), ignoring).guard;
  for (const std::string& file : guard::files_of_all_programs(guard::recovery_folder(settings.cache_dir))) {
    os::remove_file(file);
  }
  guard::TrialCache(settings).clear();
} catch (const std::exception&) {  // without memory some files stay
}
