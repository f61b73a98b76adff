// The ways that a call can take besides straight to the library's export, each as a function of the call's own type.
#pragma once

#include "dispatch/state.hpp"

namespace clshim_core::dispatch {

// Nothing can serve the function.
void* refusal(Fn id);

// To State::common: one driver was opened directly, or all have the same function. Only a null handle needs catching.
void* to_common(Fn id);

// Several drivers were opened directly, and each has the function in its table.
void* through_handle(Fn id);

// Platforms or devices differ, or one lacks the function.
void* gate(Fn id);

// Where a gate goes on to for a fallback, and for a handle whose dispatch table does not tell enough.
void* search(Fn id);

template <Fn F>
Pointer<F> gate() {
  return reinterpret_cast<Pointer<F>>(gate(F));
}

}  // namespace clshim_core::dispatch
