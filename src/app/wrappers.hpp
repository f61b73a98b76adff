// A call passes recovery, the tracer, our layers and the choice of devices, in that order, before it reaches its
// route. Those that are off cost nothing.
#pragma once

#include "core/functions.hpp"

namespace clshim_impl::app {

// What the function's slot leads to, given the core's choice.
void* wrap_route(Fn function, void* of_core);

void* route_below_tracer(Fn function);
void* route_below_layers(Fn function);

// After a fork all slots lead to the wrappers, so that the child's first call is noticed at no cost to others.
void watch_for_fork();

}  // namespace clshim_impl::app
