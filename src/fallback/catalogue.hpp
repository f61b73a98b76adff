#pragma once

#include "base/packing.hpp"
#include "base/support.hpp"
#include "fallback/driver.hpp"

namespace clshim_core::fallback {

struct Fallback {
  Word (*implementation)(const Driver& driver, const Word* arguments);  // may throw for lack of memory
  bool (*is_possible)(const Driver& driver);
  clshim_support level;  // native for an adapter, which only translates arguments
  Fn function;
  Note note;
};

// What serves `function` on `driver` in place of the plain native call, or null.
const Fallback* choose(Fn function, const Driver& driver);

}  // namespace clshim_core::fallback
