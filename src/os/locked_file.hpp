#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "os/call_off.hpp"

namespace clshim_core::os {

// A file that exists, locked, while this object does. If the process dies, the file stays and the lock ends.
// Where the file cannot be made, or another holds it for longer than `patience`, the object does nothing.
class LockedFile {
 public:
  LockedFile(std::string_view path, std::chrono::milliseconds patience, CallOff call_off = CallOff::never());
  ~LockedFile();
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;

  // At the start of the file, over what was there. A failure leaves the file empty.
  void write(std::string_view content) const;

 private:
  std::string path_;
  std::intptr_t handle_ = -1;
  [[maybe_unused]] unsigned long process_ = 0;
};

// The content of a LockedFile whose owner has died; otherwise empty.
std::string read_abandoned(const std::string& path, std::size_t limit);

}  // namespace clshim_core::os
