#pragma once

#include <atomic>
#include <clshim/cpp/error.hpp>
#include <string_view>

namespace clshim {

// How a raw handle is taken in: `adopt` takes over the caller's reference, `retain` adds one.
inline constexpr struct Adopt {
} adopt;
inline constexpr struct Retain {
} retain;

namespace detail {

inline cl_int count(cl_platform_id /*uncounted*/, bool /*up*/) { return CL_SUCCESS; }
inline cl_int count(cl_device_id raw, bool up) { return up ? clRetainDevice(raw) : clReleaseDevice(raw); }
inline cl_int count(cl_context raw, bool up) { return up ? clRetainContext(raw) : clReleaseContext(raw); }
inline cl_int count(cl_command_queue raw, bool up) {
  return up ? clRetainCommandQueue(raw) : clReleaseCommandQueue(raw);
}
inline cl_int count(cl_mem raw, bool up) { return up ? clRetainMemObject(raw) : clReleaseMemObject(raw); }
inline cl_int count(cl_sampler raw, bool up) { return up ? clRetainSampler(raw) : clReleaseSampler(raw); }
inline cl_int count(cl_program raw, bool up) { return up ? clRetainProgram(raw) : clReleaseProgram(raw); }
inline cl_int count(cl_kernel raw, bool up) { return up ? clRetainKernel(raw) : clReleaseKernel(raw); }
inline cl_int count(cl_event raw, bool up) { return up ? clRetainEvent(raw) : clReleaseEvent(raw); }

// Calls a function that ends in errcode_ret.
template <class Function, class... Args>
auto create(const char* call, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  const auto raw = function(args..., &status);
  check(status, call);
  return raw;
}

// What the copies of a handle know together. The last copy destroys it.
template <class Raw>
struct Notes {};
template <>
struct Notes<cl_mem> {
  std::string_view number;  // in a buffer's elements, where that is known
};
template <>
struct Notes<cl_event>;
template <>
struct Notes<cl_kernel>;

}  // namespace detail

// Owns one reference. Copying retains, moving transfers.
template <class Raw>
class Handle {
 public:
  Handle() noexcept = default;
  Handle(Adopt /*tag*/, Raw raw) try : object_(raw != nullptr ? new NotedObject{{raw, {1}}, {}} : nullptr) {
  } catch (const std::bad_alloc&) {
    detail::count(raw, false);
  }
  Handle(Retain /*tag*/, Raw raw) : Handle(adopt, retained(raw)) {}
  Handle(const Handle& other) : object_(other.object_) {
    if (retained(get()) != nullptr) ++object_->owners;
  }
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, &moved_away_)) {}
  Handle& operator=(const Handle& other) {
    if (this != &other) *this = Handle(other);
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    Handle taken(std::move(other));
    std::swap(object_, taken.object_);
    return *this;
  }
  ~Handle() {
    if (const Raw raw = release()) detail::count(raw, false);
  }

  Raw get() const noexcept { return object_ != nullptr ? object_->raw : nullptr; }

  // Hands the reference to the caller.
  [[nodiscard]] Raw release() noexcept {
    const Raw raw = get();
    if (raw != nullptr && --object_->owners == 0) delete static_cast<NotedObject*>(object_);
    object_ = &moved_away_;
    return raw;
  }

  explicit operator bool() const noexcept { return get() != nullptr; }
  friend bool operator==(const Handle& a, const Handle& b) noexcept { return a.get() == b.get(); }
  friend bool operator!=(const Handle& a, const Handle& b) noexcept { return a.get() != b.get(); }

 private:
  // These two serve the layer itself. Only a handle that is not empty has notes.
  friend detail::Notes<Raw>& notes_of(const Handle& handle) { return static_cast<NotedObject*>(handle.object_)->notes; }
  friend bool was_moved_away(const Handle& handle) { return handle.object_ != nullptr && !handle; }

  struct Object {
    Raw raw;
    std::atomic<unsigned> owners;
  };
  struct NotedObject : Object {
    detail::Notes<Raw> notes;
  };

  static Raw retained(Raw raw) {
    if (raw != nullptr) check(detail::count(raw, true), "clRetain");
    return raw;
  }

  static inline Object moved_away_{};
  Object* object_ = nullptr;
};

}  // namespace clshim
