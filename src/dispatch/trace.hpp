// The call log and fault injection. When both are off, no call passes through here.
#pragma once

#include "dispatch/machine.hpp"

namespace clshim::dispatch {

// Wraps the published functions that need it.
void add_tracing(Machine& loaded, bool log_calls, const std::vector<Injection>& injections);

}  // namespace clshim::dispatch
