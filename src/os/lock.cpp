#include "os/lock.hpp"

#include <thread>

#include "os/host_state.hpp"
#include "os/system.hpp"

namespace clshim_core::os {

bool Lock::try_lock_for(std::chrono::milliseconds patience) noexcept {
  using namespace std::chrono;
  constexpr unsigned kEagerTries = 100;
  const unsigned long process = process_id();
  const auto start = steady_clock::now();
  for (unsigned tries = 0; holder_.exchange(process) == process; ++tries) {
    if (duration_cast<milliseconds>(steady_clock::now() - start) >= patience) return false;
    const Uncancellable while_waiting;
    tries < kEagerTries ? std::this_thread::yield() : std::this_thread::sleep_for(microseconds(200));
  }
  return true;
}

bool Lock::was_held_at_fork() const noexcept {
  const unsigned long holder = holder_;
  return holder != 0 && holder != process_id();
}

}  // namespace clshim_core::os
