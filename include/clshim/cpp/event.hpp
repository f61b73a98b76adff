#pragma once

#include <clshim/cpp/info.hpp>

namespace clshim {

struct Event : Handle<cl_event> {
  using Handle::Handle;

  // Takes both CL_EVENT_* and CL_PROFILING_* parameters.
  template <cl_uint Name>
  auto info() const {
    if constexpr (Name >= CL_PROFILING_COMMAND_QUEUED) {
      return detail::info<detail::Asked::profiling, Name>("clGetEventProfilingInfo", clGetEventProfilingInfo, get());
    } else {
      return detail::info<detail::Asked::event, Name>("clGetEventInfo", clGetEventInfo, get());
    }
  }

  // How long the finished command ran. Its queue needs CL_QUEUE_PROFILING_ENABLE.
  cl_ulong nanoseconds() const { return info<CL_PROFILING_COMMAND_END>() - info<CL_PROFILING_COMMAND_START>(); }

  void wait() const {
    cl_event raw = get();
    check(clWaitForEvents(1, &raw), "clWaitForEvents");
  }

  // Calls callback(std::error_code) once, on any thread, when the command has ended. An exception from it is dropped,
  // as it cannot pass through the driver.
  template <class Callback>
  void on_complete(Callback callback) const {
    auto* kept = new Callback(std::move(callback));
    const cl_int status = clSetEventCallback(get(), CL_COMPLETE, &call_once<Callback>, kept);
    if (status != CL_SUCCESS) delete kept;
    check(status, "clSetEventCallback");
  }

 private:
  template <class Callback>
  static void CL_CALLBACK call_once(cl_event /*event*/, cl_int status, void* kept) noexcept {
    try {
      (*static_cast<Callback*>(kept))(error_code(status));
    } catch (...) {
    }
    delete static_cast<Callback*>(kept);
  }
};

}  // namespace clshim
