// The slow part of the gate: it finds the call's platform and device, and runs a fallback. One body serves all
// functions.
#include "core/dispatch/packed_call.hpp"
#include "core/dispatch/thunks.hpp"

namespace clshim_core::dispatch {
namespace {

Word serve(PackedCall call) {
  state().bypass_library_if_shut_down();
  const Handle handle = call.handle();
  const Capabilities* capabilities = state().capabilities_of(call.function, handle, call.device());
  if (capabilities == nullptr) return call.fail(handle.error);
  const fallback::Fallback* fallback = capabilities->fallbacks[index_of(call.function)];
  if (fallback == nullptr) return call.go_to(get(capabilities->driver.native, call.function));
  try {
    return fallback->implementation(capabilities->driver, call.arguments);
  } catch (const std::exception&) {
    return call.fail(CL_OUT_OF_HOST_MEMORY);
  }
}

}  // namespace

void* search(Fn id) { return address_of<With<serve>::Thunk>(id); }

}  // namespace clshim_core::dispatch
