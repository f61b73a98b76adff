// Facts about this process and this machine.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

namespace clshim_core::os {

enum class Family { unix_like, apple, android, windows };

#if defined(_WIN32)
inline constexpr Family kFamily = Family::windows;
#elif defined(__ANDROID__)
inline constexpr Family kFamily = Family::android;
#elif defined(__APPLE__)
inline constexpr Family kFamily = Family::apple;
#else
inline constexpr Family kFamily = Family::unix_like;
#endif

inline constexpr char kListSeparator = kFamily == Family::windows ? ';' : ':';

// An unset variable is empty.
std::string variable(const char* name);
bool has_variable(const char* name) noexcept;
void set_variable(const char* name, const std::string& value);
void unset_variable(const char* name);

// Every variable, as NAME=value.
std::vector<std::string> environment();

// Whether the environment comes from someone with fewer rights: set-user-ID, capabilities, or elevated on Windows.
bool is_privileged();

// For variables that name code to load or files to write.
inline std::string trusted_variable(const char* name) {
  std::string value = variable(name);
  return value.empty() || !is_privileged() ? value : std::string();
}

unsigned long process_id();
std::string executable_path();
std::string host_name();

// Tells a running process from earlier ones that had its number, as far as the system can. Empty if it is not running.
std::string process_birth(unsigned long process);

// Has `handler` run in the child of every fork from now on.
void after_fork(void (*handler)());

bool is_readable(const void* address);

// Since 1970.
inline std::int64_t seconds_now() { return std::time(nullptr); }
inline std::int64_t milliseconds_now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

// Differs for another build of the kernel.
std::string kernel_version();

// Differs under another limit on this process's memory.
std::string memory_limits();

// Differs after a reboot, and under other limits on memory, files or processes.
std::string boot_and_limits();

// Whether the disk that holds `folder` is nearly full.
bool is_short_of_space(const std::string& folder);

// The user's cache folder, or empty.
std::string cache_home();

// What a value of errno means.
std::string error_text(int number);

struct RegistryEntry {
  std::string key;
  std::string library;
};

// What the Windows registry names, in the order in which it loads: the drivers of the display adapters that are
// present, those under the Vendors key, and the layers.
std::vector<RegistryEntry> adapter_drivers();
std::vector<RegistryEntry> registry_drivers();
std::vector<RegistryEntry> registry_layers();

}  // namespace clshim_core::os
