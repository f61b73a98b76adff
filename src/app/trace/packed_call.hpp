// A call with its arguments in an array, so that one body of code can serve every function.
#pragma once

#include <array>

#include "core/failure.hpp"
#include "core/handle.hpp"

namespace clshim_impl::trace {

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

}  // namespace clshim_impl::trace
