// The lock is the share mode: nobody else can open the file for writing.
#include "os/locked_file.hpp"

#include "os/files.hpp"
#include "os/windows/win32.hpp"

namespace clshim_core::os {

LockedFile::LockedFile(std::string_view path, std::chrono::milliseconds patience, CallOff call_off) : path_(path) {
  make_folders(parent_folder(path_));
  constexpr std::chrono::milliseconds kTick{15};
  for (;; patience -= kTick) {
    handle_ = reinterpret_cast<std::intptr_t>(CreateFileW(widen(path_).c_str(), GENERIC_WRITE,
                                                          FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr, OPEN_ALWAYS,
                                                          FILE_ATTRIBUTE_NORMAL, nullptr));
    if (handle_ != -1 || GetLastError() != ERROR_SHARING_VIOLATION || patience.count() <= 0 || call_off.has_come())
      return;
    Sleep(kTick.count());
  }
}

LockedFile::~LockedFile() {
  if (handle_ == -1) return;
  SetFilePointer(reinterpret_cast<HANDLE>(handle_), 0, nullptr, FILE_BEGIN);
  SetEndOfFile(reinterpret_cast<HANDLE>(handle_));  // in case a virus scanner keeps the file from going
  remove_file(path_);
  CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

void LockedFile::write(std::string_view content) const {
  if (handle_ == -1) return;
  auto* const file = reinterpret_cast<HANDLE>(handle_);
  DWORD written = 0;
  SetFilePointer(file, 0, nullptr, FILE_BEGIN);
  if (WriteFile(file, content.data(), static_cast<DWORD>(content.size()), &written, nullptr) != 0) return;
  SetFilePointer(file, 0, nullptr, FILE_BEGIN);
  SetEndOfFile(file);
}

std::string read_abandoned(const std::string& path, std::size_t limit) {
  constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  HANDLE file = CreateFileW(widen(path).c_str(), GENERIC_WRITE, kShareAll, nullptr, OPEN_EXISTING, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE) return {};
  std::string content = read_file(path, limit).value_or("");
  CloseHandle(file);
  return content;
}

}  // namespace clshim_core::os
