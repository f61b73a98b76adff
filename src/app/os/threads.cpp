#include <clocale>
#include <memory>

#include "app/os/system.hpp"

#ifdef _WIN32
#include <process.h>

#include <cstdint>
#else
#include <pthread.h>
#endif
#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace clshim_impl::os {
namespace {

using ThreadWork = std::function<void()>;

void run_work(void* work) {
  const std::unique_ptr<ThreadWork> owned(static_cast<ThreadWork*>(work));
  (*owned)();
}

bool start_owning_thread(ThreadWork* work) {
  // As much as a main thread has: drivers compile while they start, and musl and macOS give threads far less.
  constexpr unsigned kStackBytes = 8U << 20U;
#ifdef _WIN32
  return _beginthread(&run_work, kStackBytes, work) != UINTPTR_MAX;
#else
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread{};
  const auto start = [](void* argument) -> void* {
    run_work(argument);
    return nullptr;
  };
  const int error = pthread_create(&thread, &attributes, start, work);
  pthread_attr_destroy(&attributes);
  return error == 0;
#endif
}

}  // namespace

bool start_thread(std::function<void()> work) {
  auto* const owned = new ThreadWork(std::move(work));
  const bool has_started = start_owning_thread(owned);
  if (!has_started) delete owned;
  return has_started;
}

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
