// Supplies the libraries that a driver needs from the folder of its real file, where the dynamic linker misses them.
// The linker takes a library that is in the process already, if that has the wanted name as its soname.
#pragma once

#include "app/findings/observer.hpp"

namespace clshim_impl::drivers {

struct OpenedLibrary {
  void* library = nullptr;
  std::string error;  // the system's message, on failure
  std::vector<std::string> supplied;
};
OpenedLibrary open_with_dependencies(const Subject& driver);

// Tells of the repair, if the driver has opened because libraries were supplied.
void report_supplied(const Subject& driver, const OpenedLibrary& opened, Observer& observer);

// Whether the driver's file mentions a library that lies beside it and off the search path. It loads nothing.
bool may_need_library_beside(const Subject& driver);

// Loads the compilers that the vendor's driver would fail to open at its first build. `file` is that of the driver,
// which is loaded.
void supply_compilers(const Subject& driver, const std::string& file, Observer& observer);

// The folder of the driver's real file if `name` is in it, and otherwise empty.
std::string folder_with(const std::string& name, const std::string& driver_library);

}  // namespace clshim_impl::drivers
