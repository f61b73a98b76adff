#include "os/host_state.hpp"

#include <clocale>

#ifdef __APPLE__
#include <xlocale.h>
#endif
#ifndef _WIN32
#include <pthread.h>
#endif

namespace clshim_core::os {

#if defined(_WIN32) || defined(__ANDROID__)
Uncancellable::Uncancellable() noexcept = default;
Uncancellable::~Uncancellable() = default;
#else
Uncancellable::Uncancellable() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_); }
Uncancellable::~Uncancellable() { pthread_setcancelstate(earlier_, &earlier_); }
#endif

HostState::HostState() noexcept {
  std::feholdexcept(&floating_point_);
#ifndef _WIN32
  thread_locale_ = uselocale(nullptr);
#endif
}

HostState::~HostState() {
  std::fesetenv(&floating_point_);
#ifndef _WIN32
  uselocale(static_cast<locale_t>(thread_locale_));
#endif
}

}  // namespace clshim_core::os
