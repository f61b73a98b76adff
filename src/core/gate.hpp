// Every cl* function jumps through a slot. A slot leads straight to the library where that is safe, and otherwise to
// the function's gate, which decides for each call: the native function, a fallback, or an error.
// At first every slot leads to its gate, so the first call loads OpenCL.
#pragma once

#include "core/driver.hpp"
#include "core/handle.hpp"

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

}  // namespace clshim_impl::core
