#include "core/gate.hpp"

#include "core/hooks.hpp"
#include "core/loading.hpp"
#include "core/owner.hpp"

namespace clshim_impl::core {
namespace {

Route route_without_opencl(Fn id, Handle handle) {
  return refusal(handle.is_null() ? handle.error : error_if_missing(id));
}

Route load_and_find_route(Fn id, Handle handle, cl_device_id device) {
  if (phase() != Phase::ready) {
    if (void* early = hooks() != nullptr ? hooks()->route_while_loading(id, handle) : nullptr) return {early};
    if (!load()) return route_without_opencl(id, handle);
  }
  // Loading may have changed the slot since this call went through it.
  if (void* slot = get(symbols(), id); slot != gate(id)) return {slot};
  return route_by_handle(id, handle, device);
}

template <Fn F, class FunctionPointer>
using Gate = GateTemplate<&load_and_find_route, F, FunctionPointer>;

}  // namespace

#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) {&Gate<Fn::name, Pointer<Fn::name>>::call},
Slots slots = {CLSHIM_ENTRY_POINTS(CLSHIM_ROW)};
#undef CLSHIM_ROW

void* gate(Fn id) { return address_of<Gate>(id); }

Route route_by_handle(Fn id, Handle handle, cl_device_id device) {
  if (loaded().platforms.is_empty() || has_no_handle(id)) return route_without_opencl(id, handle);
  bypass_library_if_shut_down();
  const Driver* const driver = find_driver(id, handle, device);
  return driver != nullptr ? driver->route(id) : refusal(handle.error);
}

}  // namespace clshim_impl::core
