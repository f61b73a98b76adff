// The call log and fault injection.
#pragma once

#include <array>
#include <chrono>

#include "app/settings.hpp"

namespace clshim_impl::trace {

// ---- Calls ----
// A call with its arguments in an array, so that one body of code can serve every function.

using Word = std::uint64_t;
using Words = std::array<Word, 14>;  // no function has more arguments

template <class Value>
Word to_word(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <class Value>
Value from_word(Word word) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Value>(static_cast<std::uintptr_t>(word));
  } else {
    return static_cast<Value>(word);
  }
}

struct PackedCall {
  enum class Returns { nothing, status, pointer, pointer_and_errcode };

  // What the function returns for an error, which also goes to its errcode_ret.
  Word fail(cl_int error) const {
    auto* const errcode = returns == Returns::pointer_and_errcode ? from_word<cl_int*>(arguments[arity - 1]) : nullptr;
    if (errcode != nullptr) *errcode = error;
    return returns == Returns::status ? to_word(error) : 0;
  }

  Fn function;
  Returns returns;
  std::size_t arity;
  std::array<bool, std::tuple_size_v<Words>> is_pointer;
  Words arguments;
  core::Handle handle;
  cl_device_id device;

  // Calls `address`, which has the function's type.
  Word (*invoke)(void* address, const Words& arguments);
};

// `call` packs its arguments, and has Body make the call.
template <Word (*Body)(const PackedCall& call), Fn F, class FunctionPointer>
struct Packer;

template <Word (*Body)(const PackedCall& call), Fn F, class Result, class... Args>
struct Packer<Body, F, Result(CL_API_CALL*)(Args...)> {
  static Result CL_API_CALL call(Args... args) {
    using Returns = PackedCall::Returns;
    constexpr Returns kReturns = takes_errcode<Result, Args...>() ? Returns::pointer_and_errcode
                                 : std::is_pointer_v<Result>      ? Returns::pointer
                                 : std::is_void_v<Result>         ? Returns::nothing
                                                                  : Returns::status;
    const auto invoke = [](void* address, const Words& arguments) {
      return unpack(reinterpret_cast<Pointer<F>>(address), arguments, std::index_sequence_for<Args...>());
    };
    return from_word<Result>(Body({F,
                                   kReturns,
                                   sizeof...(Args),
                                   {std::is_pointer_v<Args>...},
                                   {to_word(args)...},
                                   core::handle_in<F>(args...),
                                   core::device_in(args...),
                                   invoke}));
  }

  template <std::size_t... Position>
  static Word unpack(Pointer<F> function, [[maybe_unused]] const Words& arguments,
                     std::index_sequence<Position...> /*all*/) {
    if constexpr (std::is_void_v<Result>) {
      function(from_word<Args>(arguments[Position])...);
      return 0;
    } else {
      return to_word(function(from_word<Args>(arguments[Position])...));
    }
  }
};

// A call that has been made, as the call log gets it.

struct Call : PackedCall {
  enum class Served { natively, adapted, emulated, unavailable, injected };

  Served served = Served::natively;
  cl_int status = CL_SUCCESS;
  Word returned = 0;
  std::optional<std::size_t> needed_size = std::nullopt;  // for a failed query that works when asked for its size only
  std::chrono::nanoseconds duration{};
};

// Whether the function ends in (size, value, size_ret).
inline bool is_query(Fn id) {
  const std::string_view name = function_of(id).name();
  return name.substr(0, 5) == "clGet" && name.find("Info") != std::string_view::npos && id != Fn::clGetGLObjectInfo;
}

// ---- The call log ----

void log_injection(const Injection& injection);

// ---- The tracer ----
// The call log and fault injection.

class Tracer {
 public:
  // `get_route` says where a function's calls go on to.
  Tracer(std::vector<Injection> injections, bool logs_calls, void* (*get_route)(Fn function))
      : injections_(std::move(injections)), logs_calls_(logs_calls), get_route_(get_route) {}

  bool traces_any() const { return logs_calls_ || !injections_.empty(); }
  bool traces(Fn function) const;
  Word make_call(const PackedCall& packed);

 private:
  cl_int injected_error(Fn function);

  std::vector<Injection> injections_;
  bool logs_calls_;
  void* (*get_route_)(Fn function);
  std::array<std::atomic<std::uint64_t>, kFunctionCount> call_counts_{};
};

}  // namespace clshim_impl::trace
