// The calls through which a program learns of devices, answered from the inventory.
#pragma once

#include "core/functions.hpp"

namespace clshim_impl::choice {

// For one of those calls, the function that answers it; otherwise `route`.
void* filtered(Fn id, void* route);

}  // namespace clshim_impl::choice
