#pragma once

#include "fallback/backend.hpp"

namespace clshim::fallback {

struct Fallback {
  Fn function;
  void (*implementation)();  // a For<function>
  clshim_support level;      // native for an adapter, which only translates arguments
  bool (*is_possible)(const Backend&);
  const char* note;
};

// What serves `function` on `backend` in place of the plain native call, or null.
const Fallback* choose(Fn function, const Backend& backend);

}  // namespace clshim::fallback
