#include "dispatch/trace.hpp"

#include <atomic>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "dispatch/call_log.hpp"

namespace clshim::dispatch {
namespace {

struct Tracing {
  bool log_calls;
  std::vector<Injection> injections;
  std::array<std::atomic<std::uint64_t>, kFunctionCount> counts{};
};
Tracing* tracing = nullptr;

cl_int injected_error(Fn function) noexcept {
  const std::uint64_t number = ++tracing->counts[index_of(function)];
  for (const Injection& injection : tracing->injections) {
    if (injection.function == function && injection.call == number) return injection.error;
  }
  return CL_SUCCESS;
}

template <class Value>
Call::Argument argument_of(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return {reinterpret_cast<std::uintptr_t>(value), true};
  } else {
    return {static_cast<std::uint64_t>(value), false};
  }
}

template <Fn, class>
struct Traced;
template <Fn F, class R, class... A>
struct Traced<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const cl_int injected = injected_error(F);
    const Pointer<F> next = machine->routed.*Entry<F>::kMember;
    if (injected == CL_SUCCESS && !tracing->log_calls) return next(args...);

    const Call::Argument arguments[] = {argument_of(args)..., {}};
    Call record{F, arguments, sizeof...(A), "injected", injected};
    if (injected != CL_SUCCESS) {
      log_call(record);
      return fail<R>(injected, args...);
    }

    record.route = route_of(F, subject_in<F>(args...), device_in(args...));
    if constexpr (takes_errcode<R, A...>()) {
      if (last_of(args...) == nullptr) last_of(args...) = &record.status;
    }
    const auto start = std::chrono::steady_clock::now();
    if constexpr (std::is_void_v<R>) {
      next(args...);
      record.duration = std::chrono::steady_clock::now() - start;
      log_call(record);
    } else {
      const R result = next(args...);
      record.duration = std::chrono::steady_clock::now() - start;
      note_result(record, result, args...);
      log_call(record);
      return result;
    }
  }

  template <class Result>
  static void note_result(Call& record, Result result, [[maybe_unused]] A... args) {
    if constexpr (std::is_pointer_v<R>) {
      record.returned = argument_of(result).value;
      if constexpr (takes_errcode<R, A...>()) record.status = *last_of(args...);
    } else {
      record.status = result;
    }
    if constexpr (is_query(F)) {
      if (result != CL_INVALID_VALUE) return;
      // The same query again, for the size alone.
      void* const slots[] = {&args...};
      std::size_t needed = 0;
      *static_cast<std::size_t*>(slots[sizeof...(A) - 3]) = 0;
      *static_cast<void**>(slots[sizeof...(A) - 2]) = nullptr;
      last_of(args...) = &needed;
      if ((machine->routed.*Entry<F>::kMember)(args...) == CL_SUCCESS) record.needed_size = needed;
    }
  }
};

constexpr clshim_symbols kTraced = table_of<Traced>();

}  // namespace

void add_tracing(Machine& loaded, bool log_calls, const std::vector<Injection>& injections) {
  if (!log_calls && injections.empty()) return;
  tracing = new Tracing{log_calls, injections};
  if (log_calls) loaded.published = kTraced;
  for (const Injection& injection : injections) {
    set(loaded.published, injection.function, get(kTraced, injection.function));
    log(CLSHIM_LOG_INFO, "call " + std::to_string(injection.call) + " of " + function_of(injection.function).name +
                             " will fail with " + error_text(injection.error));
  }
}

}  // namespace clshim::dispatch
