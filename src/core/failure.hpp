// How an OpenCL function reports an error, whatever its signature.
#pragma once

#include <CL/cl.h>

#include <type_traits>
#include <utility>

namespace clshim_impl {

template <class First, class... Rest>
constexpr auto& last_of([[maybe_unused]] First& first, Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return last_of(rest...);
  }
}

// Functions that return an object or a pointer take errcode_ret last, if at all.
template <class Result, class... Args>
constexpr bool takes_errcode() {
  if constexpr (std::is_pointer_v<Result>) {
    return std::is_same_v<decltype(last_of(std::declval<Args&>()...)), cl_int*&>;
  } else {
    return false;
  }
}

template <class Result, class... Args>
Result fail([[maybe_unused]] cl_int code, [[maybe_unused]] Args... args) {
  if constexpr (takes_errcode<Result, Args...>()) {
    if (cl_int* errcode = last_of(args...)) *errcode = code;
  }
  if constexpr (std::is_same_v<Result, cl_int>) {
    return code;
  } else {
    return Result();
  }
}

}  // namespace clshim_impl
