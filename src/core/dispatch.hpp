// Every cl* function jumps through a slot. A slot leads straight to the library where that is safe, and otherwise to
// the function's gate, which decides for each call: the native function, a fallback, or an error.
// At first every slot leads to its gate, so the first call loads OpenCL.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl::core {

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

// The slots are also the table of clshim_get_symbols.
inline clshim_symbols& symbols() {
  void* table = &slots;
  return *static_cast<clshim_symbols*>(table);
}

void* gate(Fn id);

// Only once something is installed. Unlike a gate, it neither loads nor looks at the slots.
Route route_by_handle(Fn id, Handle handle, cl_device_id device);

template <Route (*FindRoute)(Fn, Handle, cl_device_id), Fn F, class FunctionPointer>
struct GateTemplate;

template <Route (*FindRoute)(Fn, Handle, cl_device_id), Fn F, class Result, class... Args>
struct GateTemplate<FindRoute, F, Result(CL_API_CALL*)(Args...)> {
  static Result CL_API_CALL call(Args... args) {
    const Route route = FindRoute(F, handle_in<F>(args...), device_in(args...));
    if constexpr (F == Fn::clGetPlatformIDs || F == Fn::clGetDeviceIDs) {
      if (cl_uint* count = last_of(args...); count != nullptr && route.function == nullptr) *count = 0;
    }
    return Signature<Pointer<F>>::follow(route, args...);
  }
};

// ---- Routes ----
// What each slot leads to.

// Points each slot at its best route.
void publish_routes();

// Does that again now that more is known, unless it has never been done.
void improve_routes();

// The cheapest route that is safe: a function of the loader's own, the library's export, or else the gate.
void* best_route(Fn id);

// For the calls that a loader answers itself, the function that does so; otherwise null.
void* loader_function(Fn id);

// Whether every handle that `id` could be called with is served by a native function, and each of those `fits`.
bool is_native_everywhere(Fn id, FunctionRef<bool(const Platform& platform, void* native)> fits);

// Whether the function's first argument names a platform. That may be any value, so it is never dereferenced.
bool takes_platform(Fn id);

// ---- Owners ----
// Which platform and devices are behind a handle, whoever made it. There is no table of handles to go stale.

// A null `id` stands for the default platform.
Platform* find_platform(cl_platform_id id);

// These return null for a handle that is null or belongs to no platform.
Platform* find_owner(Handle handle);
// `device` narrows down a context or a program that has several.
const RouteTable* find_route_table(Fn function, Handle handle, cl_device_id device = nullptr);

}  // namespace clshim_impl::core
