#pragma once

#include <algorithm>
#include <clshim/cpp/callback.hpp>
#include <clshim/cpp/info.hpp>

namespace clshim {
namespace detail {

// A driver may hold a command back until its queue is flushed. Whoever waited for it from outside would wait for ever.
inline void submit(cl_event event, cl_command_queue waiting_queue = nullptr) noexcept {
  cl_command_queue queue = nullptr;
  cl_int status = CL_COMPLETE;
  clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, nullptr);
  if (queue == nullptr || queue == waiting_queue) return;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  if (status == CL_QUEUED) clFlush(queue);
}

// For destructors, which cannot report a command that has failed.
inline void wait_quietly(cl_event event) noexcept {
  cl_int status = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  if (status <= CL_COMPLETE) return;  // this may run in the event's own callback, where waiting is forbidden
  submit(event);
  clWaitForEvents(1, &event);
}

template <>
struct Notes<cl_event> {
  explicit Notes(cl_event /*event*/) {}
  cl_event transfer = nullptr;  // the event itself, if its command uses the host's memory
  ~Notes() {
    if (transfer != nullptr) wait_quietly(transfer);
  }
};

}  // namespace detail

// The event of a transfer waits for it when its last copy is destroyed, unless it has been detached.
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

  // Makes this and its copies ordinary events. The caller then keeps the host's memory until the transfer has ended.
  Event detach() const {
    if (auto* const notes = notes_of(*this)) notes->transfer = nullptr;
    return *this;
  }

  // This detaches it too.
  [[nodiscard]] cl_event release() {
    detach();
    return Handle::release();
  }

  void wait() const {
    cl_event raw = get();
    detail::submit(raw);
    check(clWaitForEvents(1, &raw), "clWaitForEvents");
  }

  // Calls callback(std::error_code) when the command has ended.
  template <class Callback>
  void on_complete(Callback callback) const {
    detail::hand_over("clSetEventCallback", std::move(callback),
                      [&](void* kept) { return clSetEventCallback(get(), CL_COMPLETE, &completed<Callback>, kept); });
    detail::submit(get());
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
  WaitList(std::initializer_list<Event> events) {
    for (const Event& event : events) add(event);
  }
  template <class Allocator>
  WaitList(const std::vector<Event, Allocator>& events) {
    for (const Event& event : events) add(event);
  }

  void add(const Event& event) {
    if (was_moved_away(event)) throw Error(CL_INVALID_EVENT, "WaitList").about("an Event that was moved away");
    if (!event) return;
    if (!first_) {
      first_ = event;
      first_raw_ = event.get();
      return;
    }
    others_.push_back(event);
    if (all_raws_.empty()) all_raws_.push_back(first_raw_);
    all_raws_.push_back(event.get());
  }

  // Flushes the events' queues, except the one that is going to wait for them.
  void submit(cl_command_queue waiting_queue = nullptr) const {
    for (cl_uint i = 0; i < size(); ++i) detail::submit(data()[i], waiting_queue);
  }

  void wait() const {
    submit();
    if (size() > 0) check(clWaitForEvents(size(), data()), "clWaitForEvents");
  }

  cl_uint size() const { return !first_ ? 0 : all_raws_.empty() ? 1 : static_cast<cl_uint>(all_raws_.size()); }
  const cl_event* data() const { return !first_ ? nullptr : all_raws_.empty() ? &first_raw_ : all_raws_.data(); }

 private:
  // Most lists have one event, which then costs no allocation.
  Event first_;
  cl_event first_raw_ = nullptr;
  std::vector<Event> others_;
  std::vector<cl_event> all_raws_;
};

// Waits for its events when it goes out of scope, whatever their commands are and whoever else holds them.
struct ScopedWait : WaitList {
  ScopedWait() = default;
  explicit ScopedWait(const Event& event) : WaitList(event) {}
  ScopedWait(const ScopedWait&) = delete;
  ScopedWait& operator=(const ScopedWait&) = delete;
  ~ScopedWait() { std::for_each(data(), data() + size(), detail::wait_quietly); }
};

}  // namespace clshim
