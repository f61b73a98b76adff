// A helper whose clock a fake driver can set, so that no test has to wait for a deadline, or race against one.
// The clock stands still at the time in the file that TEST_CLOCK names, once that file exists.
// It also adds each job's deadline to the file "deadlines".
#include <clshim/clshim.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <fstream>

#include "app/guard/protocol.hpp"
#include "app/os/processes.hpp"

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept(noexcept(clock_getres(clock, time))) {
  const char* const file = clock == CLOCK_MONOTONIC ? std::getenv("TEST_CLOCK") : nullptr;
  long long nanoseconds = 0;
  if (file == nullptr || !(std::ifstream(file) >> nanoseconds)) {
    return reinterpret_cast<int (*)(clockid_t, timespec*)>(dlsym(RTLD_NEXT, "clock_gettime"))(clock, time);
  }
  time->tv_sec = static_cast<time_t>(nanoseconds / 1'000'000'000);
  time->tv_nsec = static_cast<long>(nanoseconds % 1'000'000'000);
  return 0;
}

int main() {
  const std::string scratch = std::getenv("TEST_SCRATCH");
  // On macOS the worker starts this program anew, and must keep its supervisor's clock.
  if (std::getenv("TEST_CLOCK") == nullptr) {
    const std::string clock = scratch + "/clock-" + std::to_string(getpid());
    unlink(clock.c_str());  // an earlier helper may have had this number
    setenv("TEST_CLOCK", clock.c_str(), 1);
    const auto job = clshim_impl::guard::decode_job(clshim_impl::os::helper_job());
    if (job && job->room_for_trials == 0)
      std::ofstream(scratch + "/deadlines", std::ios::app) << job->deadline.count() << ' ';
  }
  clshim_run_helper_with_destructors();
  return EXIT_FAILURE;
}
