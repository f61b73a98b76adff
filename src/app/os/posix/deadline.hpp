// Whether a worker has had its time. Only Linux says how long a process was kept waiting for a processor.
#pragma once

#include <sys/types.h>

#include <chrono>

namespace clshim_impl::os {

// Time spent waiting for a processor does not count against a deadline, up to this many times its length.
inline constexpr int kMostDeadlines = 20;

// The times are the most of any one thread.
struct Scheduling {
  std::chrono::nanoseconds ran{};
  std::chrono::nanoseconds waited{};  // ready to run, but without a processor
  bool is_stopped = false;            // by a signal or a debugger
};
Scheduling scheduling_of(pid_t process);

enum class Lateness { in_time, late, late_through_no_fault_of_its_own };
Lateness lateness(std::chrono::nanoseconds spent, std::chrono::nanoseconds deadline, const Scheduling& scheduling);

}  // namespace clshim_impl::os
