#pragma once

#include "dispatch/machine.hpp"

namespace clshim::dispatch {

// For each function, the cheapest route that is safe on every platform of `loaded`.
clshim_symbols choose_routes(const Machine& loaded);

// Every function behind its gate.
extern const clshim_symbols kGates;

// Replaces the routes of the functions that a loader answers itself.
void add_loader_functions(const Machine& loaded, clshim_symbols& routes);

}  // namespace clshim::dispatch
