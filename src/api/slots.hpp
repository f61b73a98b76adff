// The table that every cl* function jumps through, which is also the public clshim_symbols.
#pragma once

#include <atomic>

#include "base/functions.hpp"

namespace clshim_core::api {

struct Slots {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) std::atomic<Pointer<Fn::name>> name;
  CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};
static_assert(sizeof(Slots) == sizeof(clshim_symbols));

// At first each leads to the loader, which is right at any time and only slower.
#ifdef __ELF__
[[gnu::visibility("hidden")]]
#endif
extern Slots slots;

inline const clshim_symbols& symbols() {
  const void* table = &slots;
  return *static_cast<const clshim_symbols*>(table);
}

// Points each slot at its route, unless the function is traced.
void publish_routes();

// After a fork the slots lead to the loader again, so that the child's first call is noticed at no cost to others.
// Call it before the routes are first published.
void watch_for_fork();

}  // namespace clshim_core::api
