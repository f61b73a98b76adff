// Opens the drivers that the system's library has missed, and the spares that are needed.
#pragma once

#include "app/drivers/direct.hpp"
#include "core/loading.hpp"

namespace clshim_impl::drivers {

// The result is empty unless one of those drivers has a device that `loaded` lacks. Otherwise it is every platform,
// since the functions must then come from the drivers directly. `direct` has those of `loaded` if they do already.
std::vector<DirectPlatform> with_missed_drivers(const core::Loaded& loaded, const std::vector<DirectPlatform>& direct,
                                                const std::vector<Subject>& drivers, Observer& observer);

}  // namespace clshim_impl::drivers
