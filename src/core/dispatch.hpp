// Every cl* function jumps through a slot. A slot leads straight to the library where that is safe, and otherwise to
// the function's gate, which decides for each call: the native function, a fallback, or an error.
// At first every slot leads to its gate, so the first call loads OpenCL.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl::core {

// ---- Slots ----

struct Slots {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) std::atomic<Pointer<Fn::name>> name;
  CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};
static_assert(sizeof(Slots) == sizeof(clshim_symbols));

#ifdef __ELF__
[[gnu::visibility("hidden")]]
#endif
extern Slots slots;

inline clshim_symbols& symbols() {
  void* table = &slots;
  return *static_cast<clshim_symbols*>(table);
}

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define CLSHIM_THREAD_SANITIZER
#endif
#elif defined(__SANITIZE_THREAD__)
#define CLSHIM_THREAD_SANITIZER
#endif

// Where the slot of F leads now.
template <Fn F>
Pointer<F> target_of_slot() {
#if defined(__GNUC__) && defined(__x86_64__) && !defined(CLSHIM_THREAD_SANITIZER)
  return symbols().*Entry<F>::kMember;  // on x86 every load is an acquire load, but only a plain one joins the jump
#else
  return get<F>(symbols());
#endif
}

// ---- Routes ----

void* gate(Fn id);

// The cheapest route that is safe: a function of the loader's own, the library's export, or else the gate.
void* best_route(Fn id);

// Points each slot at its best route.
void publish_routes();

// Does that again now that more is known, unless it has never been done.
void improve_routes();

// Lets the gate find the platform's routes quickly. Call it once, when its devices have been listed.
void add_shortcut(const Platform& platform);

// Whether every device has the function natively, and `fits` accepts each of those functions.
bool is_native_everywhere(Fn id, FunctionRef<bool(const Platform& platform, void* native)> fits);

// Whether the function's handle is a platform, which may be null.
bool takes_platform(Fn id);

// ---- Whose handle it is ----
// This works whoever made the handle. There is no table of handles to go stale.

// A null `id` stands for the default platform.
Platform* find_platform(cl_platform_id id);

// These return null for a handle that is null or belongs to no platform.
Platform* find_owner(Handle handle);
// `device` narrows down a context or a program that has several.
const RouteTable* find_route_table(Fn function, Handle handle, cl_device_id device = nullptr);

}  // namespace clshim_impl::core
