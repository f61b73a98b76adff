#include "core/os/windows.hpp"

#include <cstdio>

namespace clshim_impl::os {
namespace {

using core::List;
using core::Text;

class Utf16 {
 public:
  explicit Utf16(const char* text) {
    const int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, nullptr, 0);
    if (units_.add_zeros(length)) MultiByteToWideChar(CP_UTF8, 0, text, -1, units_.begin(), length);
  }
  operator const wchar_t*() const { return units_.is_empty() ? L"" : units_.begin(); }

 private:
  List<wchar_t> units_;
};

// For the calls that fill a buffer with UTF-16 and return its length.
template <class Fill>
Text text_from(Fill fill) {
  List<wchar_t> units;
  const DWORD length = units.add_zeros(kLongestText) ? fill(units.begin(), kLongestText) : 0;
  List<char> letters;
  if (length == 0 || length >= kLongestText || !letters.add_zeros(3 * length + 1)) return {};
  WideCharToMultiByte(CP_UTF8, 0, units.begin(), static_cast<int>(length), letters.begin(),
                      static_cast<int>(letters.size()), nullptr, nullptr);
  return Text(std::move(letters));
}

HMODULE module_at(const void* address, DWORD reference = GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | reference, static_cast<LPCWSTR>(address), &module);
  return module;
}

Text file_of(HMODULE module) {
  return text_from([&](wchar_t* to, DWORD room) { return GetModuleFileNameW(module, to, room); });
}

Text folder_of(HMODULE module) {
  const Text file = file_of(module);
  return Text({{file.c_str(), std::string_view(file).rfind('\\') + 1}});
}

Text own_folder() { return folder_of(module_at(reinterpret_cast<void*>(&module_at))); }

// Empty if it is not there.
Text file_in(const Text& folder, const char* name) {
  return text_from([&](wchar_t* to, DWORD room) {
    return SearchPathW(Utf16(folder.c_str()), Utf16(name), nullptr, room, to, nullptr);
  });
}

bool is_absolute(std::string_view path) {
  return starts_with(path, "\\\\") || (path.size() > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/'));
}

}  // namespace

List<Text> files_of_import(const char* name, std::size_t most) {
  const Text folders({own_folder(), ";", folder_of(nullptr), ";",
                      text_from([](wchar_t* to, DWORD room) { return GetDllDirectoryW(room, to); }), ";",
                      text_from(&GetSystemDirectoryW), ";", text_from(&GetWindowsDirectoryW), ";",
                      is_privileged() ? Text() : read_variable("PATH"), ";"});
  List<Text> files;
  for (std::string_view rest = folders; !rest.empty() && files.size() < most; rest.remove_prefix(rest.find(';') + 1)) {
    const std::string_view folder = unquoted({rest.data(), rest.find(';')});
    Text file = is_absolute(folder) ? file_in(Text({folder}), name) : Text();
    if (!file.is_empty()) files.add(std::move(file));
  }
  return files;
}

Text message_of_error(DWORD code) {
  const Text message = text_from([&](wchar_t* to, DWORD room) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0, to, room / 2,
                          nullptr);
  });
  char number[16];
  std::snprintf(number, sizeof number, "%lu", code);
  return Text({{message.c_str(), std::string_view(message).find_last_not_of(". \r\n") + 1}, " (error ", number, ")"});
}

HMODULE load_quietly(const wchar_t* name, DWORD flags) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &mode);
  HMODULE module = LoadLibraryExW(name, nullptr, flags);
  const DWORD error = GetLastError();
  SetThreadErrorMode(mode, nullptr);
  SetLastError(error);
  return module;
}

Text read_variable(const char* name) {
  if (GetEnvironmentVariableA(name, nullptr, 0) == 0) return {};
  return text_from([&](wchar_t* to, DWORD room) { return GetEnvironmentVariableW(Utf16(name), to, room); });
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

void print_line(bool /*is_warning*/, const char* line) { std::fputs(line, stderr); }

unsigned long process_id() { return GetCurrentProcessId(); }

bool is_readable(const void* address) {
  MEMORY_BASIC_INFORMATION page{};
  return VirtualQuery(address, &page, sizeof page) != 0 && page.State == MEM_COMMIT &&
         (page.Protect & (PAGE_NOACCESS | PAGE_GUARD)) == 0;
}

// The loader's DllMain may run before any code of ours.
bool call_before_libraries_end(void (* /*handler*/)()) { return false; }

bool is_process_ending() {
  using Query = BOOLEAN(NTAPI*)();
  static std::atomic<void*> query{nullptr};
  if (query == nullptr) query = library_symbol(loaded_library("ntdll.dll"), "RtlDllShutdownInProgress");
  return reinterpret_cast<Query>(query.load())() != FALSE;
}

std::chrono::milliseconds steady_time() { return std::chrono::milliseconds(GetTickCount64()); }

void yield() { SwitchToThread(); }

void sleep_briefly() { Sleep(1); }

int put_off_cancellation() { return 0; }
void resume_cancellation(int /*earlier*/) {}

bool is_fully_static() { return false; }

void* open_library(const char* name, Text& error) {
  const bool is_bare = std::string_view(name).find_first_of("/\\:") == std::string_view::npos;
  List<Text> files = is_bare ? files_of_import(name, 1) : List<Text>();
  if (!is_bare)
    files.add(text_from([&](wchar_t* to, DWORD room) { return GetFullPathNameW(Utf16(name), room, to, nullptr); }));
  const Text path = files.is_empty() ? Text() : std::move(files[0]);

  // Given a bare name, Windows knows what is loaded already and the folders that the host has added, but not a
  // plugin's.
  const bool is_left_to_windows =
      is_bare && (loaded_library(name) != nullptr || file_in(own_folder(), name).is_empty());
  HMODULE module =
      is_left_to_windows
          ? load_quietly(Utf16(name), LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
          : load_quietly(Utf16(path.c_str()), LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  const DWORD code = GetLastError();

  // As a last resort, it or what it needs may be on PATH. Windows 7 without its updates does not know the flags above.
  const bool may_need_path = module == nullptr && (code == ERROR_MOD_NOT_FOUND || code == ERROR_INVALID_PARAMETER);
  if (may_need_path && !path.is_empty() && !is_privileged()) {
    module = load_quietly(Utf16(path.c_str()), LOAD_WITH_ALTERED_SEARCH_PATH);
  }
  if (module == nullptr) error = message_of_error(code);
  return module;
}

Text systems_own_library() { return file_in(text_from(&GetSystemDirectoryW), "OpenCL.dll"); }

void* library_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

void* loaded_library(const char* name) { return GetModuleHandleW(Utf16(name)); }

// Windows binds each reference to one DLL, so it has neither global symbols nor preloading.
void make_global(const char* /*name*/) {}
void* global_symbol(const char* /*name*/) { return nullptr; }
List<Text> preloaded_libraries() { return {}; }

Text file_holding(const void* address) {
  HMODULE module = address != nullptr ? module_at(address) : nullptr;
  return module != nullptr ? file_of(module) : Text();
}

bool is_in_shared_object() { return module_at(reinterpret_cast<void*>(&module_at)) != GetModuleHandleW(nullptr); }

bool is_own_code_global() { return false; }

void pin_own_shared_object() { module_at(reinterpret_cast<void*>(&module_at), GET_MODULE_HANDLE_EX_FLAG_PIN); }

bool has_registered_layer() {
  DWORD count = 0;
  if (HKEY key = nullptr; RegOpenKeyExW(HKEY_LOCAL_MACHINE, kLayersKey, 0, KEY_READ, &key) == ERROR_SUCCESS) {
    RegQueryInfoKeyW(key, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &count, nullptr, nullptr, nullptr,
                     nullptr);
    RegCloseKey(key);
  }
  return count > 0;
}

}  // namespace clshim_impl::os
