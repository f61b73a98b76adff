#include "app/os/kept_signals.hpp"

#include <dlfcn.h>

#include <csignal>
#include <mutex>

#include "core/base/lock.hpp"

namespace clshim_impl::os {
namespace {

constexpr int kStandardSignals = 32;  // a driver that takes a real-time signal, above these, needs it to work

// Only the first thread in saves the handlers: a later one might see a driver's.
Lock kept_lock;
int keeper_count = 0;
struct sigaction kept_handlers[kStandardSignals];

// A handler that lies in the same file as clshim is the host's, which another thread has set meanwhile.
bool is_beside_us(void (*handler)(int)) {
  Dl_info theirs;
  Dl_info ours;
  return dladdr(reinterpret_cast<void*>(handler), &theirs) != 0 && dladdr(&keeper_count, &ours) != 0 &&
         theirs.dli_fbase == ours.dli_fbase;
}

}  // namespace

KeptSignals::KeptSignals(bool is_wanted) noexcept : is_wanted_(is_wanted) {
  if (!is_wanted_) return;
  const std::lock_guard lock(kept_lock);
  if (keeper_count++ > 0) return;
  for (int number = 1; number < kStandardSignals; ++number) sigaction(number, nullptr, &kept_handlers[number]);
}

// It restores without the lock, because dladdr takes the dynamic linker's.
KeptSignals::~KeptSignals() {
  if (!is_wanted_) return;
  for (int number = 1; number < kStandardSignals; ++number) {
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (current.sa_handler != kept_handlers[number].sa_handler && !is_beside_us(current.sa_handler)) {
      sigaction(number, &kept_handlers[number], nullptr);
    }
  }
  const std::lock_guard lock(kept_lock);
  --keeper_count;
}

}  // namespace clshim_impl::os
