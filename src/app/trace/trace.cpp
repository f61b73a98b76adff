#include "app/trace/trace.hpp"

#include <algorithm>

#include "app/drivers/routes.hpp"
#include "app/trace/call_log.hpp"
#include "core/owner.hpp"

namespace clshim_impl::trace {
namespace {

// Ask before the call, which may free the handle.
Call::Served how_served(const PackedCall& call, void* route) {
  // Only a gated call can be anything but native, and only the gate may look at a handle.
  const bool is_lookup = call.function == Fn::clGetExtensionFunctionAddressForPlatform;
  if (!drivers::is_gated(call.function, route) && !is_lookup) return Call::Served::natively;
  const core::Driver* const driver = core::find_driver(call.function, call.handle, call.device);
  if (driver == nullptr) return Call::Served::natively;
  const core::Support support = driver->support(call.function);
  if (support.level == CLSHIM_SUPPORT_UNAVAILABLE) return Call::Served::unavailable;
  if (support.level != CLSHIM_SUPPORT_NATIVE) return Call::Served::emulated;
  return *support.note != '\0' ? Call::Served::adapted : Call::Served::natively;
}

}  // namespace

cl_int Tracer::injected_error(Fn function) {
  const std::uint64_t number = ++call_counts_[index_of(function)];
  for (const Injection& injection : injections_) {
    if (injection.function == function && injection.call == number) return injection.error;
  }
  return CL_SUCCESS;
}

Word Tracer::make_call(const PackedCall& packed) {
  const Fn function = packed.function;
  Call call{packed};
  call.status = injected_error(function);
  if (call.status != CL_SUCCESS) {
    call.served = Call::Served::injected;
    if (logs_calls_) log_call(call, get_route_);
    return packed.fail(call.status);
  }
  void* const next = get_route_(function);
  if (!logs_calls_) return packed.invoke(next, packed.arguments);

  call.served = how_served(packed, next);
  Words passed = call.arguments;
  Word* const end = passed.data() + call.arity;
  const bool has_errcode = call.returns == Call::Returns::pointer_and_errcode;
  if (has_errcode && end[-1] == 0) end[-1] = to_word(&call.status);
  const auto start = std::chrono::steady_clock::now();
  call.returned = call.invoke(next, passed);
  call.duration = std::chrono::steady_clock::now() - start;
  if (has_errcode) call.status = *from_word<cl_int*>(end[-1]);
  if (call.returns == Call::Returns::status) call.status = from_word<cl_int>(call.returned);

  if (call.status == CL_INVALID_VALUE && is_query(function)) {
    // The same query again, for the size alone.
    std::size_t needed = 0;
    end[-3] = end[-2] = 0;
    end[-1] = to_word(&needed);
    if (from_word<cl_int>(call.invoke(next, passed)) == CL_SUCCESS) call.needed_size = needed;
  }
  log_call(call, get_route_);
  return call.returned;
}

bool Tracer::traces(Fn function) const {
  const auto names_it = [&](const Injection& injection) { return injection.function == function; };
  return logs_calls_ || std::any_of(injections_.begin(), injections_.end(), names_it);
}

}  // namespace clshim_impl::trace
