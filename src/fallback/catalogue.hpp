#pragma once

#include "base/packing.hpp"
#include "base/support.hpp"
#include "fallback/driver.hpp"

namespace clshim_core::fallback {

struct Fallback {
  Word (*implementation)(const Driver& driver, const Word* arguments);  // may throw for lack of memory
  bool (*is_possible)(const Driver& driver);                            // null for one that only cleans up after others
  clshim_support level;  // native for an adapter, which goes on to the driver's own function
  Fn function;
  Note note;
};

// For each function, what serves it on `driver` in place of the plain native call, or null.
using Choice = std::array<const Fallback*, kFunctionCount>;
void choose(const Driver& driver, Choice& choice);

// Whether a device of OpenCL 1.1 would get a fallback for it, though its platform has it.
bool depends_on_device(Fn function);

}  // namespace clshim_core::fallback
