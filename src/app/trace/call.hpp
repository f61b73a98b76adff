// A call that has been made, as the call log gets it.
#pragma once

#include <chrono>

#include "app/trace/packed_call.hpp"

namespace clshim_impl::trace {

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

}  // namespace clshim_impl::trace
