// What the application's thread must get back as it was.
#pragma once

#include <cfenv>

namespace clshim_core::os {

// Puts off the cancellation of this thread, which would unwind through code that must not throw.
class Uncancellable {
 public:
  Uncancellable() noexcept;
  ~Uncancellable();
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;

 private:
#if !defined(_WIN32) && !defined(__ANDROID__)
  int earlier_ = 0;
#endif
};

// Held while drivers start. It turns floating-point traps off, and afterwards restores the floating-point environment
// and the locale of this thread. The process's locale is left alone, since another thread may be setting it.
class HostState {
 public:
  HostState() noexcept;
  ~HostState();
  HostState(const HostState&) = delete;
  HostState& operator=(const HostState&) = delete;

 private:
  Uncancellable uncancellable_;
  std::fenv_t floating_point_{};
#ifndef _WIN32
  void* thread_locale_ = nullptr;
#endif
};

}  // namespace clshim_core::os
