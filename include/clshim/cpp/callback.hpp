// Lambdas as OpenCL callbacks. Each runs once, on any thread, and is then destroyed.
#pragma once

#include <clshim/cpp/error.hpp>

namespace clshim::detail {

// enrol(kept) registers the C callback with `kept` as its user data.
template <class Callback, class Enrol>
void hand_over(const char* call, Callback callback, Enrol enrol) {
  auto* kept = new Callback(std::move(callback));
  const cl_int status = enrol(kept);
  if (status != CL_SUCCESS) delete kept;
  check(status, call);
}

template <class Callback, class... Args>
void call_once(void* kept, Args... args) noexcept {
  try {
    (*static_cast<Callback*>(kept))(args...);
  } catch (...) {  // it cannot pass through the driver
  }
  delete static_cast<Callback*>(kept);
}

}  // namespace clshim::detail
