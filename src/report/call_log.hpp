#pragma once

#include "base/call.hpp"

namespace clshim_core::report {

// Such as "CL_DEVICE_NAME", or the number where it is not a core parameter.
std::string parameter_name(std::uint64_t value);

void log_call(const Call& call);

}  // namespace clshim_core::report
