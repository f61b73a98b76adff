// Which argument of a call decides the driver that it goes to.
#pragma once

#include "core/failure.hpp"
#include "core/functions.hpp"

namespace clshim_impl::core {

enum class HandleType {
  none,
  platform,
  default_platform,  // a list of context properties that names no platform
  device,
  context,
  queue,
  memory,
  sampler,
  program,
  kernel,
  event
};

// Two words, so that it is passed in registers.
struct Handle {
  constexpr Handle(HandleType its_type, void* its_pointer, cl_int its_error)
      : pointer(its_pointer), type(its_type), error(its_error) {}

  void* pointer;
  HandleType type;
  cl_int error;  // for a handle that is null or belongs to no platform

  bool is_null() const {
    return pointer == nullptr && type != HandleType::none && type != HandleType::default_platform;
  }
};

constexpr Handle handle_of(cl_platform_id handle) { return {HandleType::platform, handle, CL_INVALID_PLATFORM}; }
constexpr Handle handle_of(cl_device_id handle) { return {HandleType::device, handle, CL_INVALID_DEVICE}; }
constexpr Handle handle_of(cl_context handle) { return {HandleType::context, handle, CL_INVALID_CONTEXT}; }
constexpr Handle handle_of(cl_command_queue handle) { return {HandleType::queue, handle, CL_INVALID_COMMAND_QUEUE}; }
constexpr Handle handle_of(cl_mem handle) { return {HandleType::memory, handle, CL_INVALID_MEM_OBJECT}; }
constexpr Handle handle_of(cl_sampler handle) { return {HandleType::sampler, handle, CL_INVALID_SAMPLER}; }
constexpr Handle handle_of(cl_program handle) { return {HandleType::program, handle, CL_INVALID_PROGRAM}; }
constexpr Handle handle_of(cl_kernel handle) { return {HandleType::kernel, handle, CL_INVALID_KERNEL}; }
constexpr Handle handle_of(cl_event handle) { return {HandleType::event, handle, CL_INVALID_EVENT}; }

inline Handle handle_of(const cl_context_properties* properties) {
  for (; properties != nullptr && properties[0] != 0; properties += 2) {
    if (properties[0] == CL_CONTEXT_PLATFORM) return handle_of(reinterpret_cast<cl_platform_id>(properties[1]));
  }
  return {HandleType::default_platform, nullptr, CL_INVALID_PLATFORM};
}

constexpr bool has_no_handle(Fn id) {
  return id == Fn::clGetPlatformIDs || id == Fn::clUnloadCompiler || id == Fn::clGetExtensionFunctionAddress;
}

inline Handle handle_of_event_list(cl_uint count, const cl_event* events) {
  return count == 0 || events == nullptr ? Handle{HandleType::event, nullptr, CL_INVALID_VALUE} : handle_of(events[0]);
}

template <class... Rest>
Handle handle_of_new_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                             Rest... /*unused*/) {
  if (const Handle named = handle_of(properties); named.type == HandleType::platform) return named;
  return count == 0 || devices == nullptr ? Handle{HandleType::device, nullptr, CL_INVALID_VALUE}
                                          : handle_of(devices[0]);
}

template <class First, class... Rest>
Handle handle_of_first(First first, Rest... /*unused*/) {
  return handle_of(first);
}

// The handle among the arguments of a call to F.
template <Fn F, class... Args>
Handle handle_in([[maybe_unused]] Args... args) {
  if constexpr (has_no_handle(F)) {
    return {HandleType::none, nullptr, CL_INVALID_OPERATION};
  } else if constexpr (F == Fn::clWaitForEvents) {
    return handle_of_event_list(args...);
  } else if constexpr (F == Fn::clCreateContext) {
    return handle_of_new_context(args...);
  } else {
    return handle_of_first(args...);
  }
}

// The device of a call such as clCreateCommandQueue(context, device, ...), or null.
template <class... Args>
cl_device_id device_in(Args... /*unused*/) {
  return nullptr;
}
template <class First, class... Rest>
cl_device_id device_in(First /*unused*/, cl_device_id device, Rest... /*unused*/) {
  return device;
}

}  // namespace clshim_impl::core
