#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "app/os/call_off.hpp"

namespace clshim_impl::os {

// A lock between processes, held while this object exists. It also ends if the process dies.
// Where the file cannot be made, or another holds it for longer than `patience`, the object does nothing.
class LockedFile {
 public:
  LockedFile(const std::string& path, std::chrono::milliseconds patience, CallOff call_off);
  ~LockedFile();
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;

 private:
  struct Held;
  std::unique_ptr<Held> held_;
};

}  // namespace clshim_impl::os
