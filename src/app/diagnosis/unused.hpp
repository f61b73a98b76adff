#pragma once

#include "app/drivers/candidates.hpp"
#include "app/findings/finding.hpp"

namespace clshim_impl::diagnosis {

// Drivers and registrations that are installed, and that none of the `earlier` findings is about. It loads nothing.
std::vector<Finding> find_unused(const Settings& core, const DriverSettings& settings,
                                 const std::vector<Finding>& earlier);

}  // namespace clshim_impl::diagnosis
