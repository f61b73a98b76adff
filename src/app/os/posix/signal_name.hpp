#pragma once

#include <csignal>

namespace clshim_impl::os {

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
