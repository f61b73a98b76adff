// What the core has in place of the standard library, which would need a C++ runtime.
#pragma once

#include <clshim/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

// ---- Invariants ----
// States an invariant. Builds with a sanitizer check it; other builds never abort.

#ifdef CLSHIM_CHECKS_INVARIANTS
#include <cstdio>
#include <cstdlib>
#define CLSHIM_ASSERT(condition) \
  ((condition) ? void() : (std::fputs("clshim: broken invariant: " #condition "\n", stderr), std::abort()))
#else
#define CLSHIM_ASSERT(condition) static_cast<void>(sizeof(condition))
#endif

#ifdef _MSC_VER
#define CLSHIM_NOT_INLINED __declspec(noinline)
#define CLSHIM_INLINES_ITS_CALLS
#else
#define CLSHIM_NOT_INLINED [[gnu::noinline]]
#define CLSHIM_INLINES_ITS_CALLS [[gnu::flatten]]  // also where the build optimizes for size
#endif
#ifdef __clang__
#define CLSHIM_CALLS_PLAIN_POINTERS __attribute__((no_sanitize("function", "cfi")))
#else
#define CLSHIM_CALLS_PLAIN_POINTERS
#endif

namespace clshim_impl {

// ---- Callbacks ----

// A reference to a lambda, for use as a parameter. Unlike std::function, making one cannot run out of memory.
template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Lambda>
  FunctionRef(const Lambda& lambda) : lambda_(&lambda), call_(&call<Lambda>) {}

  Result operator()(Args... args) const { return call_(lambda_, std::forward<Args>(args)...); }
  bool operator==(std::nullptr_t /*none*/) const { return false; }
  bool operator!=(std::nullptr_t /*none*/) const { return true; }

 private:
  template <class Lambda>
  static Result call(const void* lambda, Args... args) {
    return (*static_cast<const Lambda*>(lambda))(std::forward<Args>(args)...);
  }

  const void* lambda_;
  Result (*call_)(const void* lambda, Args... args);
};

using Work = FunctionRef<void()>;

}  // namespace clshim_impl

namespace clshim_impl::core {

// ---- Memory ----
// The core's memory comes from malloc. When it runs out, nothing is thrown: the result is null or false.

void* allocate(std::size_t bytes);
void note_lack_of_memory();

// Lets a long piece of work check for a lack of memory once, at its end, and then discard its result.
class MemoryWatch {
 public:
  MemoryWatch();
  // Whether an allocation on this thread has failed since the watch was made.
  bool has_run_out() const;

 private:
  unsigned earlier_failures_;
};

struct Destroy {
  template <class T>
  void operator()(T* object) const {
    object->~T();
    std::free(object);
  }
};
template <class T>
using Owned = std::unique_ptr<T, Destroy>;

template <class T, class... Members>
Owned<T> make(Members&&... members) {
  void* const room = allocate(sizeof(T));
  return Owned<T>(room != nullptr ? new (room) T{std::forward<Members>(members)...} : nullptr);
}

// An array that grows.
template <class T>
class List {
 public:
  List() = default;
  List(List&& other) noexcept { *this = std::move(other); }
  List& operator=(List&& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~List() {
    std::destroy(begin(), end());
    std::free(items_);
  }

  // After this has succeeded, adding up to `count` items cannot fail.
  bool make_room_for(std::size_t count) {
    if (size_ + count <= capacity_) return true;
    const std::size_t capacity = std::max(size_ + count, 2 * capacity_);
    T* const larger = static_cast<T*>(allocate(capacity * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
    if (larger == nullptr) return false;
    std::uninitialized_move(begin(), end(), larger);
    std::destroy(begin(), end());
    std::free(std::exchange(items_, larger));
    capacity_ = capacity;
    return true;
  }

  bool add(T item) {
    if (!make_room_for(1)) return false;
    new (items_ + size_++) T(std::move(item));
    return true;
  }

  bool add_zeros(std::size_t count) {
    if (!make_room_for(count)) return false;
    std::uninitialized_value_construct_n(end(), count);
    size_ += count;
    return true;
  }

  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  T& operator[](std::size_t index) const { return items_[index]; }
  std::size_t size() const { return size_; }
  bool is_empty() const { return size_ == 0; }
  bool contains(const T& item) const { return std::find(begin(), end(), item) != end(); }

 private:
  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace clshim_impl::core

namespace clshim_impl {

// ---- Text ----
// The core never calls a member of std::string_view that can throw, such as substr. That would need the C++ runtime.

inline bool starts_with(std::string_view text, std::string_view prefix) { return text.rfind(prefix, 0) == 0; }
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
bool ends_with(std::string_view text, std::string_view suffix);

// Whether a list such as CL_DEVICE_EXTENSIONS holds `token` as a whole word.
bool has_token(std::string_view list, std::string_view token);

// Empty if `label` is not in `text`.
std::string_view text_after(std::string_view text, std::string_view label);

// Removes the leading letters that are among `letters` from `text`, and returns them.
std::string_view take_leading(std::string_view& text, std::string_view letters);

std::string_view trim(std::string_view text);
// Trimmed, and without the pair of quotes around it that Windows' `set` keeps.
std::string_view unquoted(std::string_view text);

inline constexpr std::string_view kDigits = "0123456789";
// Decimal digits and nothing else.
std::optional<std::uint64_t> parse_number(std::string_view text);

// The next text in a table such as "one\0two\0". Such a table needs no pointers, each of which would need relocating.
inline const char* next_packed(const char* text) { return text + std::string_view(text).size() + 1; }

using TextParts = std::initializer_list<std::string_view>;

namespace core {

// A string that owns its memory. Where that has run out, it is empty.
class Text {
 public:
  Text() = default;
  explicit Text(TextParts parts);
  // The letters end in a zero.
  explicit Text(List<char> letters) : letters_(std::move(letters)) {}

  Text copy() const { return Text(TextParts{*this}); }
  const char* c_str() const;
  operator std::string_view() const;
  bool is_empty() const { return *c_str() == '\0'; }

 private:
  List<char> letters_;
};

// Bytes that are not UTF-8 become \xNN. Unless they are kept, so do control characters, and the result is then one line
// that cannot steer a terminal.
Text escaped(std::string_view text, bool keeps_controls = false);

}  // namespace core
// ---- Versions of OpenCL ----

// As CL_TARGET_OPENCL_VERSION writes it: 120 is OpenCL 1.2.
using Version = unsigned;
inline constexpr Version kOldestVersion = 100;
inline constexpr Version kAnyVersion = 9990;

// The settings max_version and assume_version.
struct VersionSettings {
  Version max = kAnyVersion;
  Version assumed = 0;  // none
};

// "1.2", and nothing else around it.
std::optional<Version> parse_version(std::string_view text);

// "OpenCL 1.2 and the vendor's words", as platforms and devices report it.
std::optional<Version> parse_reported_version(std::string_view text);

}  // namespace clshim_impl

namespace clshim_impl::os {

// ---- Locks ----

// For short and rare contention. Unlike std::mutex it is free again in the child of a fork, whichever thread held it,
// and it needs neither constructor nor destructor on any system.
class Lock {
 public:
  bool try_lock_for(std::chrono::milliseconds patience) noexcept;
  void lock() noexcept { try_lock_for(std::chrono::milliseconds::max()); }
  void unlock() noexcept { holder_ = 0; }

  // Whether a thread of the parent process held it when this process was forked.
  bool was_held_at_fork() const noexcept;

 private:
  std::atomic<unsigned long> holder_{0};  // the number of the process that holds it, or 0
};

class Locked {
 public:
  explicit Locked(Lock& lock) : lock_(lock) { lock.lock(); }
  ~Locked() { lock_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Lock& lock_;
};

}  // namespace clshim_impl::os

namespace clshim_impl {

// ---- The log ----

// The level that CLSHIM_LOG or its option asks for.
void set_log_level(clshim_log_level level);
void set_log_callback(clshim_log_level level, clshim_log_callback callback, void* user_data);

bool is_logged(clshim_log_level level);
// Without memory, the line is dropped.
void log(clshim_log_level level, TextParts message);

// A warning that is shown even with the log off.
void tell_user(TextParts message);

}  // namespace clshim_impl
