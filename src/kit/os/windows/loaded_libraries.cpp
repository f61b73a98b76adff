#include "kit/os/loaded_libraries.hpp"

#include <algorithm>

#include "kit/os/windows/win32.hpp"

// Only after <windows.h>.
#include <psapi.h>

namespace clshim_impl::os {

std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<HMODULE> modules(4096);
  DWORD size = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(), static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &size);
  modules.resize(std::min<std::size_t>(modules.size(), size / sizeof(HMODULE)));
  std::vector<LoadedLibrary> libraries;
  for (HMODULE module : modules) {
    if (module != GetModuleHandleW(nullptr)) libraries.push_back({module_path(module)});
  }
  return libraries;
}

}  // namespace clshim_impl::os
