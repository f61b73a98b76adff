#pragma once

#include "core/functions.hpp"

namespace clshim_impl::drivers {

// Where clshim is the loader itself, the two lookups of extension functions have more to do. For any other function,
// and over a library, this returns `route`.
void* as_loader_itself(Fn id, void* route);

}  // namespace clshim_impl::drivers
