#include "os/system.hpp"

#include <system_error>

#include "os/files.hpp"
#include "os/windows/win32.hpp"

namespace clshim_core::os {
namespace {

std::int64_t since_1970_ns(const FILETIME& time) {
  constexpr std::int64_t kTicksTo1970 = 116'444'736'000'000'000;
  return ((std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime) - kTicksTo1970) * 100;
}

}  // namespace

std::string error_message(DWORD code) {
  std::string text = narrow(filled_by([&](wchar_t* to, DWORD room) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0, to, room / 2,
                          nullptr);
  }));
  text.erase(text.find_last_not_of(". \r\n") + 1);
  return text + " (error " + std::to_string(code) + ')';
}

std::string error_text(int number) { return std::generic_category().message(number); }

FileInfo file_info(const std::string& path) {
  WIN32_FILE_ATTRIBUTE_DATA data{};
  FileInfo info;
  if (GetFileAttributesExW(widen(path).c_str(), GetFileExInfoStandard, &data) == 0) {
    if (GetLastError() == ERROR_ACCESS_DENIED) info.kind = FileKind::forbidden;
    return info;
  }
  info.kind = (data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::folder : FileKind::regular;
  info.size = std::uint64_t{data.nFileSizeHigh} << 32 | data.nFileSizeLow;
  info.modified_ns = since_1970_ns(data.ftLastWriteTime);
  info.identity = std::to_string(info.size) + ':' + std::to_string(info.modified_ns);
  return info;
}

std::string variable(const char* name) {
  return narrow(
      filled_by([&](wchar_t* to, DWORD room) { return GetEnvironmentVariableW(widen(name).c_str(), to, room); }));
}

bool has_variable(const char* name) noexcept { return GetEnvironmentVariableA(name, nullptr, 0) != 0; }

void set_variable(const char* name, const std::string& value) {
  SetEnvironmentVariableW(widen(name).c_str(), widen(value).c_str());
}

void unset_variable(const char* name) { SetEnvironmentVariableW(widen(name).c_str(), nullptr); }

std::vector<std::string> environment() {
  std::vector<std::string> entries;
  wchar_t* block = GetEnvironmentStringsW();
  if (block == nullptr) return entries;
  for (const wchar_t* entry = block; *entry != 0; entry += wcslen(entry) + 1) entries.push_back(narrow(entry));
  FreeEnvironmentStringsW(block);
  return entries;
}

bool is_privileged() {
  // Wine calls every process elevated, and has no boundary to guard.
  if (GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr) return false;
  HANDLE token = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) == 0) return true;
  TOKEN_ELEVATION elevation{};
  DWORD size = 0;
  const bool is_known = GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size) != 0;
  CloseHandle(token);
  return !is_known || elevation.TokenIsElevated != 0;
}

unsigned long process_id() { return GetCurrentProcessId(); }

std::string executable_path() { return module_path(nullptr); }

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

bool is_readable(const void* address) {
  MEMORY_BASIC_INFORMATION page{};
  return VirtualQuery(address, &page, sizeof page) != 0 && page.State == MEM_COMMIT &&
         (page.Protect & (PAGE_NOACCESS | PAGE_GUARD)) == 0;
}

std::string kernel_version() { return file_info(module_path(GetModuleHandleW(L"ntdll.dll"))).identity; }

bool is_short_of_space(const std::string& folder) {
  constexpr std::uint64_t kAmple = std::uint64_t{16} << 20;
  ULARGE_INTEGER available{};
  return GetDiskFreeSpaceExW(widen(folder).c_str(), &available, nullptr, nullptr) != 0 && available.QuadPart < kAmple;
}

std::string memory_limits() { return {}; }

// The minute of booting. Where clock drift tips it over, verdicts merely expire early.
std::string boot_and_limits() {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  return std::to_string((since_1970_ns(now) / 1'000'000 - static_cast<std::int64_t>(GetTickCount64())) / 60'000);
}

std::string cache_home() { return trusted_variable("LOCALAPPDATA"); }

}  // namespace clshim_core::os
