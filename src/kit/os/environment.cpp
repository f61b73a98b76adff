#include "kit/os/environment.hpp"

#if defined(_WIN32)
#include "kit/os/windows/win32.hpp"
#elif defined(__APPLE__)
#include <crt_externs.h>
#elif defined(__linux__)
#include <unistd.h>
#else
extern "C" [[gnu::visibility("default")]] char** environ;  // the vendored file hides what it declares
#endif

namespace clshim_impl::os {

std::string variable(const char* name) {
  const core::MemoryWatch memory;
  const core::Text value = read_variable(name);
  if (memory.has_run_out()) throw std::bad_alloc();
  return value.c_str();
}

std::vector<std::string> environment() {
  std::vector<std::string> entries;
#ifdef _WIN32
  wchar_t* const block = GetEnvironmentStringsW();
  if (block == nullptr) return entries;
  for (const wchar_t* entry = block; *entry != 0; entry += wcslen(entry) + 1) entries.push_back(narrow(entry));
  FreeEnvironmentStringsW(block);
#else
#ifdef __APPLE__
  char** const environ = *_NSGetEnviron();
#endif
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.emplace_back(*entry);
#endif
  return entries;
}

std::string cache_home() {
  if (kFamily == Family::windows) return trusted_variable("LOCALAPPDATA");
  std::string chosen = trusted_variable("XDG_CACHE_HOME");
  if (starts_with(chosen, "/")) return chosen;
  const std::string home = trusted_variable("HOME");
  if (home.empty()) return {};
  return home + (kFamily == Family::apple ? "/Library/Caches" : "/.cache");
}

}  // namespace clshim_impl::os
