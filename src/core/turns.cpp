#include "core/turns.hpp"

#include <cstdint>

#include "core/os/os.hpp"

#ifdef _MSC_VER
#include <malloc.h>
#define CLSHIM_ALLOCA _alloca
#else
#define CLSHIM_ALLOCA __builtin_alloca
#endif

namespace clshim_impl::core {
namespace {

thread_local Turn loading_of_thread;
thread_local Turn listing_of_thread;
thread_local std::uintptr_t driver_entered_at = 0;  // a position on the stack, or 0 outside drivers

// The stack grows downwards, so a call from inside the driver is below the place where we entered it. One that is not
// shows that the driver was left without returning.
void end_abandoned_turns() {
  if (driver_entered_at == 0 || reinterpret_cast<std::uintptr_t>(CLSHIM_ALLOCA(1)) < driver_entered_at) return;
  listing_of_thread.end();
  loading_of_thread.end();
}

}  // namespace

bool Turn::begin(os::Lock& lock, std::chrono::milliseconds patience) {
  is_under_way_ = true;
  earlier_cancellation_ = os::put_off_cancellation();
  held_ = lock.try_lock_for(patience) ? &lock : nullptr;
  return held_ != nullptr;
}

void Turn::end() {
  if (held_ != nullptr) std::exchange(held_, nullptr)->unlock();
  if (std::exchange(is_under_way_, false)) os::resume_cancellation(earlier_cancellation_);
  driver_entered_at = 0;
}

Turn& loading_turn() {
  end_abandoned_turns();
  return loading_of_thread;
}

Turn& listing_turn() {
  end_abandoned_turns();
  return listing_of_thread;
}

void enter_driver(Work work) {
  // With this gap, a later call still counts as outside the driver if it comes from a somewhat deeper function.
  constexpr std::size_t kGap = 1024;
  driver_entered_at = reinterpret_cast<std::uintptr_t>(CLSHIM_ALLOCA(kGap));
  work();
  driver_entered_at = 0;
}

}  // namespace clshim_impl::core
