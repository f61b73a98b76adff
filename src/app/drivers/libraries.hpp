// The core's search for a library, with its steps and outcomes as findings.
#pragma once

#include "app/drivers/candidates.hpp"
#include "core/base/lock.hpp"
#include "core/library.hpp"

namespace clshim_impl::drivers {

// Held while a library or a driver lists its platforms: some drivers race if two threads start them.
extern os::Lock platform_listing;

void open_library(core::Source& source, const Candidates& candidates, Observer& observer);
void open_resolver(core::Source& source, core::Resolver resolver, Observer& observer);

}  // namespace clshim_impl::drivers
