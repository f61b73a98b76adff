#pragma once

#include <clshim/cpp/callback.hpp>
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

  // Calls callback(std::error_code) when the command has ended.
  template <class Callback>
  void on_complete(Callback callback) const {
    detail::hand_over("clSetEventCallback", std::move(callback),
                      [&](void* kept) { return clSetEventCallback(get(), CL_COMPLETE, &completed<Callback>, kept); });
  }

 private:
  template <class Callback>
  static void CL_CALLBACK completed(cl_event /*event*/, cl_int status, void* kept) {
    detail::call_once<Callback>(kept, error_code(status));
  }
};

// The events that a command waits for: {a, b}, or a vector of them. Empty ones are passed over.
class WaitList {
 public:
  WaitList() = default;
  WaitList(const Event& event) { add(event); }
  WaitList(std::initializer_list<Event> events) : WaitList() {
    for (const Event& event : events) add(event);
  }
  template <class Allocator>
  WaitList(const std::vector<Event, Allocator>& events) : WaitList() {
    for (const Event& event : events) add(event);
  }
  WaitList(const WaitList& other) : WaitList() {
    for (cl_event raw : other.raws_) add(Event(retain, raw));
  }
  WaitList& operator=(WaitList other) noexcept {
    raws_.swap(other.raws_);
    return *this;
  }
  ~WaitList() {
    for (cl_event raw : raws_) clReleaseEvent(raw);
  }

  void add(Event event) {
    if (!event) return;
    raws_.push_back(event.get());
    static_cast<void>(event.release());
  }

  void wait() const {
    if (size() > 0) check(clWaitForEvents(size(), data()), "clWaitForEvents");
  }

  cl_uint size() const { return static_cast<cl_uint>(raws_.size()); }
  const cl_event* data() const { return raws_.empty() ? nullptr : raws_.data(); }

 private:
  std::vector<cl_event> raws_;
};

}  // namespace clshim
