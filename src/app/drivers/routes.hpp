// Each function's route below all wrappers. Where the core would use its gate, libclshim often has a cheaper way.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl::drivers {

// They never lead back to a slot, so wrappers and layers may call them.
const clshim_symbols& routes();

// Sets the function's route, given the core's choice.
void update_route(Fn id, void* of_core);

// Whether the route decides anew for each call.
bool is_gated(Fn id, void* route);

// Lets gated calls reach the platform's native functions quickly, where its handles can be told by their table.
// Call it once its devices are listed.
void add_shortcut(const core::Platform& platform);

}  // namespace clshim_impl::drivers
