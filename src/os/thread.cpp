#include "os/thread.hpp"

#ifdef _WIN32
#include <process.h>

#include <cstdint>
#else
#include <pthread.h>
#endif

namespace clshim_core::os {
namespace {

void run_work(void* work) { static_cast<Work*>(work)->run(static_cast<Work*>(work)); }

}  // namespace

bool start_thread(Work* work) {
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

}  // namespace clshim_core::os
