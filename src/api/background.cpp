// Starting without blocking the caller.
#include "api/loader.hpp"
#include "os/call_off.hpp"
#include "os/thread.hpp"

using namespace clshim_core;

namespace {

std::atomic<int> running_starts{0};

struct Start : os::Work {
  clshim_status_callback callback;
  void* user_data;
};

void run_start(os::Work* work) {
  const Start start = *static_cast<Start*>(work);
  delete static_cast<Start*>(work);
  const clshim_status status = api::status();
  --running_starts;
  if (start.callback != nullptr) start.callback(status, start.user_data);
}

}  // namespace

cl_int clshim_start_in_background(clshim_status_callback callback, void* user_data) try {
  auto start = std::make_unique<Start>(Start{{&run_start}, callback, user_data});
  api::begin_loading();
  ++running_starts;
  if (os::start_thread(start.get())) {
    static_cast<void>(start.release());  // the thread has it
    return CL_SUCCESS;
  }
  --running_starts;
  return CL_OUT_OF_RESOURCES;
} catch (const std::exception&) {
  return CL_OUT_OF_HOST_MEMORY;
}

clshim_status clshim_peek_status() {
  const bool is_starting = running_starts > 0;
  const api::Phase phase = api::phase();
  if (phase == api::Phase::failed || (phase == api::Phase::ready && dispatch::is_all_examined())) return api::status();
  return is_starting || phase == api::Phase::loading ? CLSHIM_STATUS_LOADING : CLSHIM_STATUS_UNKNOWN;
}

void clshim_give_up_trials() { os::CallOff::call(); }
