#include "api/slots.hpp"

#include "api/loader.hpp"
#include "dispatch/thunks.hpp"
#include "trace/trace.hpp"

namespace clshim_core::api {
namespace {

// Serves the first call, and every call that is traced.
Word intercept(dispatch::PackedCall call) {
  return load() ? trace::make_call(call) : call.go_to(dispatch::refusal(call.function));
}

}  // namespace

#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) \
  {&dispatch::With<intercept>::Thunk<Fn::name, Pointer<Fn::name>>::call},
Slots slots = {CLSHIM_ENTRY_POINTS(CLSHIM_ROW)};
#undef CLSHIM_ROW

void publish_routes() {
  auto* const by_number = reinterpret_cast<std::atomic<void*>*>(&slots);
  for (const Function& function : kFunctions) {
    if (trace::is_traced(function.id)) continue;
    by_number[index_of(function.id)].store(get(dispatch::state().routed, function.id), std::memory_order_release);
  }
}

}  // namespace clshim_core::api
