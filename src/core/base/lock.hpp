#pragma once

#include <atomic>
#include <chrono>

namespace clshim_impl::os {

// For short and rare contention. Unlike std::mutex it is free again in the child of a fork, whichever thread held it,
// and it needs neither constructor nor destructor on any system.
class Lock {
 public:
  bool try_lock_for(std::chrono::milliseconds patience) noexcept;
  void lock() noexcept { try_lock_for(std::chrono::milliseconds::max()); }
  void unlock() noexcept { holder_ = 0; }

  // Whether a thread of the parent process held it when this process was forked.
  bool was_held_at_fork() const noexcept;

 private:
  std::atomic<unsigned long> holder_{0};  // the number of the process that holds it, or 0
};

class Locked {
 public:
  explicit Locked(Lock& lock) : lock_(lock) { lock.lock(); }
  ~Locked() { lock_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Lock& lock_;
};

}  // namespace clshim_impl::os
