#pragma once

#include <atomic>
#include <chrono>

namespace clshim_impl::os {

// Lets any thread end the waits of all work that has begun by then.
class CallOff {
 public:
  static constexpr std::chrono::milliseconds kLatency{20};

  static void call() { ++calls; }
  static CallOff from_now() { return CallOff(calls); }
  static constexpr CallOff never() { return CallOff(~0U); }

  bool has_come() const { return calls > calls_before_; }

 private:
  explicit constexpr CallOff(unsigned calls_before) : calls_before_(calls_before) {}

  static inline std::atomic<unsigned> calls{0};
  unsigned calls_before_;
};

}  // namespace clshim_impl::os
