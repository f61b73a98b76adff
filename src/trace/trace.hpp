// The call log and fault injection. When both are off, no call passes through here.
#pragma once

#include "dispatch/packed_call.hpp"

namespace clshim_core::trace {

// By State::injections and State::log_call.
bool is_traced(Fn function);
Word make_call(dispatch::PackedCall packed);

}  // namespace clshim_core::trace
