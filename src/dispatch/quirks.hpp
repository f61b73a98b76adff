// Known defects of drivers. Each forbids a function that the driver appears to have.
#pragma once

#include "dispatch/platform.hpp"

namespace clshim_core::dispatch {

// The quirk that forbids `function`, if any. `driver` has its version and uncapped barrier.
Note forbidding_quirk(Fn function, const Platform& platform, const fallback::Driver& driver);

}  // namespace clshim_core::dispatch
