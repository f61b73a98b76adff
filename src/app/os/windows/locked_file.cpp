// The lock is the share mode: nobody else can open the file for writing.
#include "app/os/locked_file.hpp"

#include "kit/os/files.hpp"
#include "kit/os/windows/win32.hpp"

namespace clshim_impl::os {

struct LockedFile::Held {
  HANDLE file = INVALID_HANDLE_VALUE;
};

LockedFile::LockedFile(const std::string& path, std::chrono::milliseconds patience, CallOff call_off)
    : held_(std::make_unique<Held>()) {
  make_folders(parent_folder(path));
  constexpr std::chrono::milliseconds kTick{15};
  for (;; patience -= kTick) {
    held_->file = CreateFileW(widen(path).c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                              OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    const bool is_taken = held_->file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION;
    if (!is_taken || patience.count() <= 0 || call_off.has_come()) return;
    Sleep(kTick.count());
  }
}

LockedFile::~LockedFile() {
  if (held_->file != INVALID_HANDLE_VALUE) CloseHandle(held_->file);
}

}  // namespace clshim_impl::os
