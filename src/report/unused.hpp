#pragma once

#include "base/finding.hpp"
#include "base/settings.hpp"

namespace clshim_core::report {

// Drivers and registrations that are installed and that loading never comes to. It loads nothing.
std::vector<Finding> find_unused(const Settings& settings);

}  // namespace clshim_core::report
