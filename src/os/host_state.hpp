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
  [[maybe_unused]] int earlier_ = 0;
};

// Held while drivers start. It turns floating-point traps off, and afterwards restores the floating-point environment
// and the locale.
class HostState {
 public:
  HostState() noexcept;
  ~HostState();
  HostState(const HostState&) = delete;
  HostState& operator=(const HostState&) = delete;

 private:
  Uncancellable uncancellable_;
  std::fenv_t floating_point_{};
  [[maybe_unused]] void* thread_locale_ = nullptr;
};

}  // namespace clshim_core::os
