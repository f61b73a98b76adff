#include "core/base/lock.hpp"

#include "core/os/os.hpp"

namespace clshim_impl::os {

bool Lock::try_lock_for(std::chrono::milliseconds patience) noexcept {
  constexpr unsigned kTriesWithoutSleep = 100;
  const unsigned long process = process_id();
  const std::chrono::milliseconds start = steady_time();
  for (unsigned tries = 0; holder_.exchange(process) == process; ++tries) {
    if (steady_time() - start >= patience) return false;
    tries < kTriesWithoutSleep ? yield() : sleep_briefly();
  }
  return true;
}

bool Lock::was_held_at_fork() const noexcept {
  const unsigned long holder = holder_;
  return holder != 0 && holder != process_id();
}

}  // namespace clshim_impl::os
