#pragma once

#include <atomic>
#include <clshim/cpp/error.hpp>
#include <cstdint>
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

// State that all copies of a handle share. The last copy destroys it.
template <class Raw>
struct Notes {};
template <>
struct Notes<cl_mem> {
  std::string_view number;  // the type of a buffer's elements, such as "float"; empty if unknown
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
  Handle(Adopt /*tag*/, Raw raw) try : address_(raw != nullptr ? reinterpret_cast<Address>(new Shared{raw}) : kEmpty) {
  } catch (const std::bad_alloc&) {
    detail::count(raw, false);
  }
  Handle(Retain /*tag*/, Raw raw) : Handle(adopt, retained(raw)) {}
  Handle(const Handle& other) : address_(other.address_) {
    if (retained(get()) != nullptr) ++shared().owners;
  }
  Handle(Handle&& other) noexcept : address_(std::exchange(other.address_, kMovedAway)) {}
  Handle& operator=(const Handle& other) {
    if (this != &other) *this = Handle(other);
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    Handle taken(std::move(other));
    std::swap(address_, taken.address_);
    return *this;
  }
  ~Handle() {
    if (const Raw raw = release()) detail::count(raw, false);
  }

  Raw get() const noexcept { return *this ? shared().raw : nullptr; }

  // Hands the reference to the caller.
  [[nodiscard]] Raw release() noexcept {
    const Raw raw = get();
    if (*this && --shared().owners == 0) delete &shared();
    address_ = kMovedAway;
    return raw;
  }

  explicit operator bool() const noexcept { return address_ > kMovedAway; }
  friend bool operator==(const Handle& a, const Handle& b) noexcept { return a.get() == b.get(); }
  friend bool operator!=(const Handle& a, const Handle& b) noexcept { return a.get() != b.get(); }

 private:
  // These two are for the layer itself, and not for programs.
  friend detail::Notes<Raw>& notes_of(const Handle& handle) {
    if (!handle) throw Error(CL_INVALID_VALUE, "an empty handle");
    return handle.shared().notes;
  }
  friend bool was_moved_away(const Handle& handle) { return handle.address_ == kMovedAway; }

  struct Shared {
    Raw raw;
    std::atomic<unsigned> owners{1};
    detail::Notes<Raw> notes{};
  };
  Shared& shared() const { return *reinterpret_cast<Shared*>(address_); }

  static Raw retained(Raw raw) {
    if (raw != nullptr) check(detail::count(raw, true), "clRetain");
    return raw;
  }

  using Address = std::uintptr_t;
  static constexpr Address kEmpty = 0;
  static constexpr Address kMovedAway = 1;
  Address address_ = kEmpty;  // one of these two, or that of a Shared
};

}  // namespace clshim
