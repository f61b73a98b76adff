#include "app/os/system.hpp"

#include <system_error>

#include "kit/os/windows.hpp"

namespace clshim_impl::os {

std::string error_text(int number) { return std::generic_category().message(number); }

void unset_variable(const char* name) { SetEnvironmentVariableW(widen(name).c_str(), nullptr); }

std::string host_name() {
  wchar_t name[MAX_COMPUTERNAME_LENGTH + 1] = {};
  DWORD room = MAX_COMPUTERNAME_LENGTH + 1;
  GetComputerNameW(name, &room);
  return narrow(name);
}

std::string process_birth(unsigned long process) {
  HANDLE opened = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, process);
  if (opened == nullptr) return {};
  FILETIME created{};
  FILETIME unused{};
  const bool is_running = WaitForSingleObject(opened, 0) == WAIT_TIMEOUT &&
                          GetProcessTimes(opened, &created, &unused, &unused, &unused) != 0;
  CloseHandle(opened);
  return is_running ? std::to_string(since_1970_ns(created)) : "";
}

void after_fork(void (* /*handler*/)()) {}

std::string kernel_version() { return file_info(module_path(GetModuleHandleW(L"ntdll.dll"))).identity; }

bool is_short_of_space(const std::string& folder) {
  constexpr std::uint64_t kAmple = std::uint64_t{16} << 20;
  ULARGE_INTEGER available{};
  return GetDiskFreeSpaceExW(widen(folder).c_str(), &available, nullptr, nullptr) != 0 && available.QuadPart < kAmple;
}

std::string memory_limits() { return {}; }

// The minute of booting. Where clock drift tips it over, verdicts merely expire early.
std::string all_limits() { return {}; }

std::string boot_id() {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  return std::to_string((since_1970_ns(now) / 1'000'000 - static_cast<std::int64_t>(GetTickCount64())) / 60'000);
}

// The lock is the share mode: nobody else can open the file for writing.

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
