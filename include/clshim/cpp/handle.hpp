#pragma once

#include <atomic>
#include <clshim/cpp/error.hpp>
#include <clshim/cpp/types.hpp>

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
struct Notes {
  explicit Notes(Raw /*raw*/) {}
  Kind number = Kind::unknown;  // of a buffer's elements
};
template <>
struct Notes<cl_event>;
template <>
struct Notes<cl_kernel>;

}  // namespace detail

// Keeps an OpenCL object alive, as each of its copies does.
template <class Raw>
class Handle {
 public:
  Handle() noexcept = default;
  Handle(Adopt /*tag*/, Raw raw) : address_(reinterpret_cast<Address>(raw)) {
    if (raw != nullptr && is_shared()) share(raw);
  }
  Handle(Retain /*tag*/, Raw raw) : Handle(adopt, retained(raw)) {}
  Handle(const Handle& other) : address_(other.address_) {
    if (*this && is_shared()) ++shared().owners;
    if (!is_shared()) retained(get());
  }
  Handle(Handle&& other) noexcept : address_(std::exchange(other.address_, kMovedAway)) {}
  Handle& operator=(const Handle& other) {
    if (this != &other && address_ != other.address_) *this = Handle(other);
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    Handle taken(std::move(other));
    std::swap(address_, taken.address_);
    return *this;
  }
  ~Handle() {
    if (*this && (!is_shared() || --shared().owners == 0)) destroy();
  }

  Raw get() const noexcept { return !is_shared() ? reinterpret_cast<Raw>(address_) : *this ? shared().raw : nullptr; }

  // Hands a reference to the caller, and leaves this handle empty.
  [[nodiscard]] Raw release() noexcept {
    const Raw raw = get();
    if (*this && is_shared()) {
      detail::count(raw, true);
      const Handle ending(std::move(*this));
    }
    address_ = kMovedAway;
    return raw;
  }

  explicit operator bool() const noexcept { return address_ > kMovedAway; }
  friend bool operator==(const Handle& a, const Handle& b) noexcept { return a.get() == b.get(); }
  friend bool operator!=(const Handle& a, const Handle& b) noexcept { return a.get() != b.get(); }

 private:
  // These three are for the layer itself, and not for programs. Notes are added before a handle is copied.
  friend detail::Notes<Raw>& add_notes(Handle& handle) {
    if (notes_of(handle) == nullptr) handle.share(handle.get());
    return handle.shared().notes;
  }
  friend detail::Notes<Raw>* notes_of(const Handle& handle) {
    return handle && handle.is_shared() ? &handle.shared().notes : nullptr;
  }
  friend bool was_moved_away(const Handle& handle) { return handle.address_ == kMovedAway; }

  // It holds one reference for all its owners.
  struct Shared {
    Raw raw;
    std::atomic<unsigned> owners{1};
    detail::Notes<Raw> notes{raw};
  };

  // Buffers, images and kernels always have notes. Of the events only a transfer's has, since the others should cost no
  // allocation. An odd address tells those apart, so the address of a Shared is stored with 1 added.
  static constexpr bool kHasNotes = std::is_same_v<Raw, cl_mem> || std::is_same_v<Raw, cl_kernel>;
  static constexpr bool kMayHaveNotes = kHasNotes || std::is_same_v<Raw, cl_event>;
  bool is_shared() const { return kHasNotes || (kMayHaveNotes && address_ % 2 != 0); }
  Shared& shared() const { return *reinterpret_cast<Shared*>(address_ - 1); }

  void share(Raw raw) try {
    address_ = 0;
    address_ = reinterpret_cast<Address>(new Shared{raw}) + 1;
  } catch (const std::bad_alloc&) {
    detail::count(raw, false);
    throw;
  }

  void destroy() noexcept {
    const Raw raw = get();
    if (is_shared()) delete &shared();
    detail::count(raw, false);
  }

  static Raw retained(Raw raw) {
    if (raw != nullptr) check(detail::count(raw, true), "clRetain");
    return raw;
  }

  using Address = std::uintptr_t;
  static constexpr Address kMovedAway = kMayHaveNotes ? 1 : 0;
  Address address_ = 0;  // 0, kMovedAway, the raw handle, or a Shared
};

}  // namespace clshim
