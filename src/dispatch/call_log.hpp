#pragma once

#include <chrono>
#include <cstdint>

#include "dispatch/machine.hpp"

namespace clshim::dispatch {

// A call with its types erased, so that one function can describe them all.
struct Call {
  struct Argument {
    std::uint64_t value;
    bool is_pointer;
  };

  Fn function;
  const Argument* arguments;
  std::size_t argument_count;
  const char* route = "";
  cl_int status = CL_SUCCESS;
  std::optional<std::uint64_t> returned = std::nullopt;   // an object or a pointer
  std::optional<std::size_t> needed_size = std::nullopt;  // for a failed query that works when asked for its size only
  std::chrono::nanoseconds duration{};
};

// Whether the function ends in (size, value, size_ret).
constexpr bool is_query(Fn id) {
  const std::string_view name = function_of(id).name;
  return name.substr(0, 5) == "clGet" && name.find("Info") != std::string_view::npos && id != Fn::clGetGLObjectInfo;
}

// "emulated", "adapted", "unavailable", or empty for a native call. Ask before the call, which may free the handle.
const char* route_of(Fn function, const Subject& subject, cl_device_id device);

// Such as "CL_DEVICE_NAME", or the number where it is not a core parameter.
std::string parameter_name(std::uint64_t value);

void log_call(const Call& call) noexcept;

}  // namespace clshim::dispatch
