// The devices that Plug and Play knows.
#pragma once

#include <vector>

#include "app/os/gpus.hpp"
#include "app/os/libraries.hpp"
#include "kit/os/windows/win32.hpp"

namespace clshim_impl::os {

// A function of one of the system's libraries, or null. These are loaded on demand, so that programs need not link
// them.
template <class Function>
Function* system_function(const wchar_t* library, const char* name) {
  HMODULE module = LoadLibraryExW(library, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  return module != nullptr ? reinterpret_cast<Function*>(library_symbol(module, name)) : nullptr;
}

struct PresentDevice {
  DWORD instance = 0;
  DWORD parent = 0;
  bool waits_for_restart = false;  // its driver's files may then be newer than the part that runs in the kernel
  std::wstring driver_key;         // below HKEY_LOCAL_MACHINE
  Gpu hardware;
};

std::vector<PresentDevice> present_display_adapters();

// A vendor may install its OpenCL driver as such a child of the adapter.
std::vector<PresentDevice> present_software_components();

}  // namespace clshim_impl::os
