#pragma once

#include <unistd.h>

#include <condition_variable>
#include <cstdint>
#include <fstream>
#include <mutex>

namespace photo {

// A picture's part of the memory that all together may take. It waits for room, and a larger picture until it is alone.
class MemoryShare {
 public:
  explicit MemoryShare(std::uint64_t bytes) : bytes_(bytes) {
    static const std::uint64_t budget = std::min(std::uint64_t{2} << 30, machine_bytes() / 2);
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return used_ == 0 || used_ + bytes <= budget; });
    used_ += bytes;
  }
  ~MemoryShare() {
    const std::lock_guard lock(mutex_);
    used_ -= bytes_;
    freed_.notify_all();
  }
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;

 private:
  static std::uint64_t machine_bytes() {
    auto bytes =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    for (const char* container : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (std::uint64_t limit = 0; std::ifstream(container) >> limit) bytes = std::min(bytes, limit);
    }
    return bytes;
  }

  static inline std::mutex mutex_;
  static inline std::condition_variable freed_;
  static inline std::uint64_t used_ = 0;
  std::uint64_t bytes_;
};

}  // namespace photo
