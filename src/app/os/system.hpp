// Facts about this process and this machine.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

#include "kit/os/environment.hpp"

namespace clshim_impl::os {

void set_variable(const char* name, const std::string& value);
void unset_variable(const char* name);

std::string executable_path();
std::string host_name();

// Tells a running process from earlier ones that had its number, as far as the system can. Empty if it is not running.
std::string process_birth(unsigned long process);

// Has `handler` run in the child of every fork from now on.
void after_fork(void (*handler)());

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

// Differs under other limits on memory, files or processes.
std::string all_limits();

// Differs after the machine has restarted.
std::string boot_id();

// Whether the disk that holds `folder` is nearly full.
bool is_short_of_space(const std::string& folder);

// What a value of errno means.
std::string error_text(int number);

struct RegistryEntry {
  std::string key;
  std::string library;
};

// What the Windows registry names, in the order in which it loads: the drivers of the display adapters that are
// present, those under the Vendors key, and the layers.
std::vector<RegistryEntry> adapter_drivers();
std::vector<RegistryEntry> packaged_drivers();  // Microsoft's OpenCLOn12
std::vector<RegistryEntry> registry_drivers();
std::vector<RegistryEntry> registry_layers();

}  // namespace clshim_impl::os
