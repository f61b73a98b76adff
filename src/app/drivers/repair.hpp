// Finds the drivers that are installed and that the system's loader misses. Nothing here loads code or writes a file.
#pragma once

#include "app/drivers/registrations.hpp"
#include "app/drivers/vendors.hpp"

namespace clshim_impl::drivers {

// Where a registration's library is gone, this puts its successor in its place.
void follow_moved_libraries(std::vector<Subject>& drivers);

// The drivers of the GPUs here that nothing registers, and that nobody has switched off. Each is a spare: it is loaded
// only if no other driver serves its maker's GPU.
std::vector<Subject> find_spares(const Registrations& registered);

inline bool is_spare(const Subject& driver) { return driver.repair == Subject::Repair::unregistered; }

// Every file of that name on the dynamic linker's path, and then in the vendor's own folders. `vendor` may be null.
std::vector<std::string> installed_copies(const std::string& name, const Vendor* vendor);

// "libpocl" for /usr/lib/libpocl.so.2.10.
std::string stem_of(const std::string& library);

// What to say once the driver is in use. Nothing if it needed no repair, or if reading it has given a finding already.
std::optional<Finding> repair_finding(const Subject& driver);

}  // namespace clshim_impl::drivers
