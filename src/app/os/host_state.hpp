// What the application's thread must get back as it was.
#pragma once

#include <cfenv>

#include "core/os/os.hpp"

namespace clshim_impl::os {

// Held while drivers start. It puts off cancellation and floating-point traps, and afterwards restores the
// floating-point environment and the locale of this thread. The process's locale is left alone, since another thread
// may be setting it.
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

}  // namespace clshim_impl::os
