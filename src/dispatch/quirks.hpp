// Known defects of drivers. Each forbids a function that the driver appears to have.
#pragma once

#include "dispatch/platform.hpp"

namespace clshim::dispatch {

// The description of the quirk that forbids `function`, or null. `backend` has its version and uncapped barrier.
const char* forbidding_quirk(Fn function, const Platform& platform, const fallback::Backend& backend);

}  // namespace clshim::dispatch
