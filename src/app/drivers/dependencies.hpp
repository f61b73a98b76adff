// Supplies the libraries that a driver needs from the folder of its real file, where the dynamic linker misses them.
// The linker takes a library that is in the process already, if that has the wanted name as its soname.
#pragma once

#include "app/findings/observer.hpp"

namespace clshim_impl::drivers {

// Whether the driver needs such a library in order to load, or only to build. It loads nothing.
Subject::Repair part_that_linker_misses(const Subject& driver);

// Opens the driver, and reports a failure. Only a driver that is repaired has anything supplied. Null on failure.
void* open_with_dependencies(const Subject& driver, Observer& observer);

// The folder of the driver's real file if `name` is in it, and otherwise empty.
std::string folder_with(const std::string& name, const std::string& driver_library);

}  // namespace clshim_impl::drivers
