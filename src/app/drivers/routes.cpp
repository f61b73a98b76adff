// Where clshim is the loader itself, most calls need no gate.
#include "app/drivers/open.hpp"

namespace clshim_impl::drivers {
namespace {

using core::Handle;
using core::handle_in;
using core::loaded;

clshim_symbols current_routes;
clshim_symbols common_functions;

// The next two end in a jump, and need no stack frame.

// For a function that is the same in all direct drivers.
template <Fn, class>
struct ToCommon;
template <Fn F, class R, class... A>
struct ToCommon<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const Handle handle = handle_in<F>(args...);
    if (handle.is_null()) return fail<R>(handle.error, args...);
    return (common_functions.*Entry<F>::kMember)(args...);
  }
};

// For a function that all direct drivers have in their tables.
template <Fn, class>
struct ThroughHandle;
template <Fn F, class R, class... A>
struct ThroughHandle<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const Handle handle = handle_in<F>(args...);
    if (handle.pointer == nullptr) return fail<R>(handle.error, args...);
    constexpr std::size_t kSlot = function_of(F).slot;
    return reinterpret_cast<Pointer<F>>(dispatch_table(handle.pointer)[kSlot])(args...);
  }
};

// Null if the function needs a gate.
void* route_into_drivers(Fn id) {
  void* first = nullptr;
  bool is_common = true;
  const auto compare = [&](void* native) {
    if (first == nullptr) first = native;
    is_common = is_common && (native == nullptr || native == first);
  };
  bool is_in_tables = true;
  const auto note = [&](const core::Platform& platform, void* native) {
    const std::size_t slot = function_of(id).slot;
    is_in_tables = is_in_tables && slot < platform.table_length && platform.table[slot] == native;
    compare(native);
    return true;
  };
  if (!loaded().source.is_direct() || core::takes_platform(id) || !core::is_native_everywhere(id, note)) return nullptr;
  // A platform that is empty now may gain a device.
  for (const auto& platform : loaded().platforms) compare(get(platform->platform_routes.native, id));
  if (!is_common) return is_in_tables ? address_of<ThroughHandle>(id) : nullptr;
  update(common_functions, id, first);
  return address_of<ToCommon>(id);
}

}  // namespace

const clshim_symbols& routes() { return current_routes; }

void update_route(Fn id, void* of_core) {
  void* const direct = of_core == core::gate(id) ? route_into_drivers(id) : nullptr;
  update(current_routes, id, direct != nullptr ? direct : as_loader_itself(id, of_core));
}

}  // namespace clshim_impl::drivers
