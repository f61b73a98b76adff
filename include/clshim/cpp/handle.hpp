#pragma once

#include <clshim/cpp/error.hpp>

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

}  // namespace detail

// Owns one reference. Copying retains, moving transfers.
template <class Raw>
class Handle {
 public:
  Handle() noexcept = default;
  Handle(Adopt /*tag*/, Raw raw) noexcept : raw_(raw) {}
  Handle(Retain /*tag*/, Raw raw) : raw_(raw) {
    if (raw != nullptr) check(detail::count(raw, true), "clRetain");
  }
  Handle(const Handle& other) : Handle(retain, other.raw_) {}
  Handle(Handle&& other) noexcept : raw_(other.release()) {}
  Handle& operator=(const Handle& other) {
    if (this != &other) *this = Handle(other);
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    const Handle old(adopt, std::exchange(raw_, other.release()));
    return *this;
  }
  ~Handle() {
    if (raw_ != nullptr) detail::count(raw_, false);
  }

  Raw get() const noexcept { return raw_; }

  // Hands the reference to the caller.
  [[nodiscard]] Raw release() noexcept { return std::exchange(raw_, nullptr); }

  explicit operator bool() const noexcept { return raw_ != nullptr; }
  friend bool operator==(const Handle& a, const Handle& b) noexcept { return a.raw_ == b.raw_; }
  friend bool operator!=(const Handle& a, const Handle& b) noexcept { return a.raw_ != b.raw_; }

 private:
  Raw raw_ = nullptr;
};

}  // namespace clshim
