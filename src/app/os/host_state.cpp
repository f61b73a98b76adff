#include "app/os/host_state.hpp"

#include <clocale>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace clshim_impl::os {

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

}  // namespace clshim_impl::os
