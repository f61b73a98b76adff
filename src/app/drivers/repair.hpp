// Finds the drivers that are installed and that the system's loader misses. Nothing here loads code or writes a file:
// guard/repair_trials.hpp decides which of them are used.
#pragma once

#include "app/drivers/registrations.hpp"
#include "app/drivers/system_loader.hpp"
#include "app/drivers/vendors.hpp"

namespace clshim_impl::drivers {

// Sets the `repair` of each driver that needs one, and appends the drivers of the GPUs here that nothing registers.
// It drops those that a person has switched off, and those that another user could have put there.
// With `are_chosen`, CLSHIM_DRIVERS has named them, so what a loader would make of them does not matter.
void find_repairs(Registrations& found, bool are_chosen, SystemLoader& loader, Observer& observer);

inline bool is_unregistered(const Subject& driver) { return driver.repair == Subject::Repair::unregistered; }

// Whether a loader opens the driver all the same, though it may not work then.
inline bool only_lacks_a_part(const Subject& driver) {
  return driver.repair == Subject::Repair::dependency || driver.repair == Subject::Repair::compiler;
}

// Every file of that name on the dynamic linker's path, and then in the vendor's own folders. `vendor` may be null.
std::vector<std::string> installed_copies(const std::string& name, const Vendor* vendor);

// "libpocl" for /usr/lib/libpocl.so.2.10.
std::string stem_of(const std::string& library);

// What to say once the driver is in use. Nothing if reading or opening it gives a finding anyway.
std::optional<Finding> repair_finding(const Subject& driver);

// What to say if it is not used.
Finding refusal_of_repair(const Subject& driver, std::string_view reason, std::string_view advice);

}  // namespace clshim_impl::drivers
