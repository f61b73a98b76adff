// By flock, which unlike fcntl's locks also tells apart two owners in one process.
#include "os/locked_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>

#include <atomic>

#include "os/files.hpp"
#include "os/posix/descriptor.hpp"
#include "os/system.hpp"

namespace clshim_core::os {
namespace {

// The child of a fork shares its parent's locks, and would make a dead owner look alive.
std::atomic<int> to_close_after_fork[32];

void replace_among_open(int earlier, int later) {
  for (std::atomic<int>& slot : to_close_after_fork) {
    if (int expected = earlier; slot.compare_exchange_strong(expected, later)) return;
  }
}

void close_after_fork() {
  for (std::atomic<int>& slot : to_close_after_fork) {
    if (const int descriptor = slot.exchange(0)) close(descriptor);
  }
}

// Never as a standard stream that the host has closed, since drivers print to those.
int create(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  return file.get() < 0 ? -1 : fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

}  // namespace

LockedFile::LockedFile(std::string_view path, std::chrono::milliseconds patience, CallOff call_off)
    : path_(path), process_(process_id()) {
  static std::atomic<bool> is_watching{false};
  if (!is_watching.exchange(true)) after_fork(&close_after_fork);
  int file = create(path_);
  if (file < 0 && errno == ENOENT) {
    make_folders(parent_folder(path_));
    file = create(path_);
  }
  if (file < 0) return;
  constexpr std::chrono::milliseconds kTick{2};
  // A file system without locks fails with another code.
  for (; flock(file, LOCK_EX | LOCK_NB) != 0; patience -= kTick) {
    const bool is_taken = errno == EWOULDBLOCK;
    if (!is_taken) remove_file(path_);
    if (!is_taken || patience.count() <= 0 || call_off.has_come()) {
      close(file);
      return;
    }
    poll(nullptr, 0, kTick.count());
  }
  replace_among_open(0, file);
  handle_ = file;
}

LockedFile::~LockedFile() {
  if (handle_ < 0 || process_ != process_id()) return;
  remove_file(path_);
  replace_among_open(static_cast<int>(handle_), 0);
  close(static_cast<int>(handle_));
}

void LockedFile::write(std::string_view content) const {
  if (handle_ < 0 || process_ != process_id()) return;
  const int file = static_cast<int>(handle_);
  const bool is_written = is_within_size_limit(content.size()) &&
                          pwrite(file, content.data(), content.size(), 0) == static_cast<ssize_t>(content.size());
  if (!is_written && ftruncate(file, 0) != 0) remove_file(path_);
}

std::string read_abandoned(const std::string& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  // By its path and under the lock: an owner removes its file before it lets go, and writes only once it holds it.
  return flock(file.get(), LOCK_SH | LOCK_NB) == 0 ? read_file(path, limit).value_or("") : "";
}

}  // namespace clshim_core::os
