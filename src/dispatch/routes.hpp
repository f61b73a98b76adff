#pragma once

#include "dispatch/state.hpp"

namespace clshim_core::dispatch {

// For each function, the cheapest route that is safe on every platform of `loaded`.
void choose_routes(State& loaded);

// Replaces the routes of the functions that a loader answers itself.
void add_loader_functions(State& loaded);

}  // namespace clshim_core::dispatch
