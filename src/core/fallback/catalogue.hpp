// Which fallback serves which function, and when.
#pragma once

#include "core/driver.hpp"

namespace clshim_impl::core {

struct Fallback {
  Fn function;
  clshim_support level;  // native for one that goes on to the driver's own function
  void* (*address)();    // of the implementation, whose type is FallbackFor<function>
  const char* note;      // how it differs from the native function

  // An emulation serves a function that the driver lacks, if the driver has what it needs.
  bool (*has_what_it_needs)(const Driver& driver) = nullptr;
  bool keeps_leftovers = false;

  // An adapter translates arguments for the drivers that are older than this.
  Version adapts_below = 0;
};

// Fills in `driver.fallbacks`, given its native functions.
void choose_fallbacks(Driver& driver);

// Whether a device of OpenCL 1.1 would get a fallback for the function, though its platform has it.
bool fallback_depends_on_device(Fn function);

}  // namespace clshim_impl::core
