#pragma once

#include <string>
#include <vector>

namespace clshim_impl::os {

inline constexpr std::size_t kLibraryHeadBytes = 4096;

struct LoadedLibrary {
  std::string file;
  // The first bytes of the file that was loaded, which may have been replaced since. They hold its build ID.
  // Empty on Windows and macOS, where loading changes them.
  std::string head = {};
};

// Every library in the process, without the program itself.
std::vector<LoadedLibrary> loaded_libraries();

}  // namespace clshim_impl::os
