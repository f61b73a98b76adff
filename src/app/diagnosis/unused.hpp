#pragma once

#include "app/drivers/candidates.hpp"
#include "app/findings/finding.hpp"

namespace clshim_impl::diagnosis {

inline constexpr char kVendorsKey[] = R"(HKLM\SOFTWARE\Khronos\OpenCL\Vendors)";

// Drivers and registrations that are installed and that loading never comes to. It loads nothing.
std::vector<Finding> find_unused(const Settings& core, const DriverSettings& settings);

}  // namespace clshim_impl::diagnosis
