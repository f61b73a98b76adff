// The core's memory comes from malloc. When it runs out, nothing is thrown: the result is null or false.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

namespace clshim_impl::core {

void* allocate(std::size_t bytes);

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
