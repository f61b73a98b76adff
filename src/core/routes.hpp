// What each slot leads to.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl::core {

// Points each slot at its best route.
void publish_routes();

// Does that again now that more is known, unless it has never been done.
void improve_routes();

// The cheapest route that is safe: a function of the loader's own, the library's export, or else the gate.
void* best_route(Fn id);

// For the calls that a loader answers itself, the function that does so; otherwise null.
void* loader_function(Fn id);

// Whether every handle that `id` could be called with is served by a native function, and each of those `fits`.
bool is_native_everywhere(Fn id, FunctionRef<bool(const Platform& platform, void* native)> fits);

// Whether the function's first argument names a platform. That may be any value, so it is never dereferenced.
bool takes_platform(Fn id);

}  // namespace clshim_impl::core
