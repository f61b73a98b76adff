// A file that is being written, under a hidden name. It goes after a failure or an interrupt. If the process is killed,
// the next run that writes to the folder removes it.
#pragma once

#include <cerrno>
#include <filesystem>
#include <mutex>

namespace photo {

[[noreturn]] inline void throw_errno(const char* doing) {
  throw std::system_error(errno, std::generic_category(), doing);
}

// Call it before any thread starts. An interrupt then removes the temporary files, and ends the process.
void clean_up_on_interrupt();

// Hold it while names change. An interrupt waits for it, and so do other threads.
std::unique_lock<std::recursive_mutex> lock_names();

class TemporaryFile {
 public:
  // It throws std::runtime_error with the cause.
  explicit TemporaryFile(const std::filesystem::path& folder);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace photo
