#pragma once

#include "app/guard/settings.hpp"

namespace clshim_impl::guard {

// For a program that calls clshim_run_helper.
void use_program_as_helper();

// The programs to try as the helper, in their order. The last may not exist.
std::vector<std::string> find_helpers(const GuardSettings& settings);

}  // namespace clshim_impl::guard
