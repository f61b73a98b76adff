// By flock, which unlike fcntl's locks also tells apart two owners in one process.
#include "app/os/locked_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>

#include "kit/os/files.hpp"
#include "kit/os/posix/descriptor.hpp"

namespace clshim_impl::os {

struct LockedFile::Held {
  std::string path;
  KeptDescriptor file;
};

LockedFile::LockedFile(const std::string& path, std::chrono::milliseconds patience, CallOff call_off) {
  auto held = std::make_unique<Held>();
  held->path = path;
  make_folders(parent_folder(path));
  held->file.reset(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  constexpr std::chrono::milliseconds kTick{2};
  for (; flock(held->file.get(), LOCK_EX | LOCK_NB) != 0; patience -= kTick) {
    // A file system without locks fails with another code.
    if (errno != EWOULDBLOCK || patience.count() <= 0 || call_off.has_come()) return;
    poll(nullptr, 0, kTick.count());
  }
  held_ = std::move(held);
}

LockedFile::~LockedFile() {
  if (!held_) return;
  remove_file(held_->path);
  flock(held_->file.get(), LOCK_UN);  // closing would not do, if a child of the host has the descriptor too
}

}  // namespace clshim_impl::os
