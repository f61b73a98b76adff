// The core must know whether two things are in the link, without bringing them into it: libclshim's hooks, and the cl*
// definitions. So it has a weak stand-in for each, which the real one replaces.
//
// libclshim's own copy of this file is built with CLSHIM_WITH_HOOKS. It has no stand-in, and so brings the hooks along.
// In case another archive's copy comes first, libclshim's package files also ask the linker for clshimWithHooks.
#include "core/loading.hpp"

#if defined(__GNUC__) || defined(__clang__)
#define CLSHIM_STAND_IN __attribute__((weak))
#else
#define CLSHIM_STAND_IN
#define CLSHIM_WITH_DEFINITIONS  // MSVC has no weak symbols
#endif

#ifndef CLSHIM_WITH_HOOKS
CLSHIM_STAND_IN const clshim_impl::core::Hooks* clshimHooks() { return nullptr; }
#endif

#if !defined(CLSHIM_WITH_DEFINITIONS) || defined(CLSHIM_TABLE_ONLY)
CLSHIM_STAND_IN void* clshimDefinition(clshim_impl::Fn /*id*/) { return nullptr; }
#endif

namespace clshim_impl::core {

const Hooks* hooks() { return clshimHooks(); }

void* null_if_ours(Fn id, void* address) { return address == clshimDefinition(id) ? nullptr : address; }

}  // namespace clshim_impl::core
