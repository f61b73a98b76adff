// Threads take turns at loading, and at listing a platform's devices.
//
// A driver may leave such work by an exception, which passes through the core without running any of its code. So every
// wait has an end, and a thread notices at its next call that it has left a turn unfinished.
#pragma once

#include "core/base/function_ref.hpp"
#include "core/base/lock.hpp"

namespace clshim_impl::core {

class Turn {
 public:
  // Whether this thread is in the middle of the work, so that the present call comes from inside it.
  bool is_under_way() const { return is_under_way_; }

  // Returns false if another thread still has `lock` after `patience`. The turn is under way all the same.
  // Until it ends, the thread cannot be cancelled.
  bool begin(os::Lock& lock, std::chrono::milliseconds patience);
  void end();

 private:
  bool is_under_way_ = false;
  os::Lock* held_ = nullptr;
  int earlier_cancellation_ = 0;
};

// Those of this thread.
Turn& loading_turn();
Turn& listing_turn();

// Runs `work`, which calls a driver during a turn.
void enter_driver(Work work);

}  // namespace clshim_impl::core
