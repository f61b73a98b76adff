// Known oddities of drivers.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl::core {

// Why a function that the driver appears to have must not be called, or null. It needs the driver's version and its
// uncapped barrier.
const char* quirk_that_forbids(Fn function, const Platform& platform, const Driver& driver);

// Raises the versions of a platform that has more than it reports. It needs the platform's name, version and table.
void apply_version_quirks(Platform& platform);

}  // namespace clshim_impl::core
