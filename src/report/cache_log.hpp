// What the log says about the program cache.
#pragma once

#include "base/includes.hpp"

namespace clshim_core::report {

void log_uncached_program(const Uncached& why);

}  // namespace clshim_core::report
