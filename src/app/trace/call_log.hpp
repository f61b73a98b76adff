#pragma once

#include "app/trace/call.hpp"

namespace clshim_impl::trace {

// Such as "CL_DEVICE_NAME", or the number where it is not a core parameter.
std::string parameter_name(std::uint64_t value);

// `get_route` gives the functions with which to ask for a compiler's output.
void log_call(const Call& call, void* (*get_route)(Fn function));

}  // namespace clshim_impl::trace
