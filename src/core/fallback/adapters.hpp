// Adapters make the native call, with the arguments translated that the driver's version does not know.
#pragma once

#include "core/driver.hpp"

namespace clshim_impl::core {

// For the calls that take an object and then memory flags.
template <Fn F, class Result, class Object, class... Rest>
Result drop_host_flags(const Driver& cl, Object object, cl_mem_flags flags, Rest... rest) {
  const cl_mem_flags access = flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
  const bool has_several = (access & (access - 1)) != 0;
  return has_several ? fail<Result>(CL_INVALID_VALUE, rest...) : get<F>(cl.native)(object, flags & ~access, rest...);
}

template <Fn F, class... Rest>
void* map_invalidating_as_write(const Driver& cl, cl_command_queue queue, cl_mem object, cl_bool blocking,
                                cl_map_flags flags, Rest... rest) {
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0) {
    if ((flags & (CL_MAP_READ | CL_MAP_WRITE)) != 0) return fail<void*>(CL_INVALID_VALUE, rest...);
    flags ^= CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_WRITE;
  }
  return get<F>(cl.native)(queue, object, blocking, flags, rest...);
}

template <class... Rest>
cl_int drop_zero_offset(const Driver& cl, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                        const size_t* offset, Rest... rest) {
  const auto is_shifted = [](size_t value) { return value != 0; };
  // The driver rejects more than three dimensions, and the array may not hold that many.
  if (offset != nullptr && dimensions <= 3 && std::any_of(offset, offset + dimensions, is_shifted)) {
    return CL_INVALID_GLOBAL_OFFSET;
  }
  return cl.native.clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, rest...);
}

}  // namespace clshim_impl::core
