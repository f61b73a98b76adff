// Reading options and their variables.
#pragma once

#include "base/observer.hpp"
#include "base/settings.hpp"

namespace clshim_core::api {

// What is wrong, or nothing. An empty value restores the default; a wrong one changes nothing.
std::optional<Finding> apply_option(Settings& settings, std::string_view name, std::string_view value);

// For where clshim stands in for ocl-icd.
clshim_log_level level_of_ocl_icd_debug();

// Lays the CLSHIM_ variables over `settings`, with a finding for each that is not followed.
void apply_variables(Settings& settings, Observer& observer);

}  // namespace clshim_core::api
