// What the application and its helpers share.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>

namespace clshim_impl::os {

// What a parent and its helper agree on.

// A socket. The helper sends results on it; the parent closes it, or dies, to call the helper off.
inline constexpr int kChannel = 3;

// The helper's last message: this byte, then its worker's wait status in decimal. A host that ignores SIGCHLD or
// reaps every child could not learn the status from waitpid.
inline constexpr char kStatusMark = '\0';

// In place of a wait status.
inline constexpr int kTimedOut = -1;
inline constexpr int kTimedOutInDoubt = -2;  // the machine was busy, or the worker was stopped

// Whether a worker has had its time. Only Linux says how long a process was kept waiting for a processor.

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

struct FatalSignal {
  int number;
  const char* name;
};

// Those by which a program's own fault ends it.
inline constexpr FatalSignal kFatalSignals[] = {{SIGSEGV, "SIGSEGV"}, {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},
                                                {SIGILL, "SIGILL"},   {SIGFPE, "SIGFPE"},   {SIGTRAP, "SIGTRAP"}};

// Null for any other.
inline const char* fatal_signal_name(int number) {
  for (const FatalSignal& fatal : kFatalSignals) {
    if (fatal.number == number) return fatal.name;
  }
  return nullptr;
}

}  // namespace clshim_impl::os
