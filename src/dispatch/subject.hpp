// Which argument of a call decides the driver that it goes to.
#pragma once

#include "base/failure.hpp"
#include "base/functions.hpp"

namespace clshim::dispatch {

enum class Kind { none, platform, default_platform, device, context, queue, memory, sampler, program, kernel, event };

struct Subject {
  Kind kind;
  void* handle;
  cl_int error;  // for a handle that is null or belongs to no platform

  bool is_null() const { return handle == nullptr && kind != Kind::none && kind != Kind::default_platform; }
};

inline Subject subject_of(cl_platform_id handle) { return {Kind::platform, handle, CL_INVALID_PLATFORM}; }
inline Subject subject_of(cl_device_id handle) { return {Kind::device, handle, CL_INVALID_DEVICE}; }
inline Subject subject_of(cl_context handle) { return {Kind::context, handle, CL_INVALID_CONTEXT}; }
inline Subject subject_of(cl_command_queue handle) { return {Kind::queue, handle, CL_INVALID_COMMAND_QUEUE}; }
inline Subject subject_of(cl_mem handle) { return {Kind::memory, handle, CL_INVALID_MEM_OBJECT}; }
inline Subject subject_of(cl_sampler handle) { return {Kind::sampler, handle, CL_INVALID_SAMPLER}; }
inline Subject subject_of(cl_program handle) { return {Kind::program, handle, CL_INVALID_PROGRAM}; }
inline Subject subject_of(cl_kernel handle) { return {Kind::kernel, handle, CL_INVALID_KERNEL}; }
inline Subject subject_of(cl_event handle) { return {Kind::event, handle, CL_INVALID_EVENT}; }

inline Subject subject_of(const cl_context_properties* properties) {
  for (; properties != nullptr && properties[0] != 0; properties += 2) {
    if (properties[0] == CL_CONTEXT_PLATFORM) return subject_of(reinterpret_cast<cl_platform_id>(properties[1]));
  }
  return {Kind::default_platform, nullptr, CL_INVALID_PLATFORM};
}

constexpr bool has_no_handle(Fn id) {
  return id == Fn::clGetPlatformIDs || id == Fn::clUnloadCompiler || id == Fn::clGetExtensionFunctionAddress;
}

template <Fn F>
Subject subject_in() {
  return {Kind::none, nullptr, CL_INVALID_OPERATION};
}

template <Fn F, class First, class... Rest>
Subject subject_in([[maybe_unused]] First first, [[maybe_unused]] Rest... rest) {
  if constexpr (has_no_handle(F)) {
    return subject_in<F>();
  } else if constexpr (F == Fn::clWaitForEvents) {
    const cl_event* list = last_of(rest...);
    return first == 0 || list == nullptr ? Subject{Kind::event, nullptr, CL_INVALID_VALUE} : subject_of(list[0]);
  } else if constexpr (F == Fn::clCreateContext) {
    return [&](cl_uint count, const cl_device_id* devices, auto... /*unused*/) {
      if (const Subject named = subject_of(first); named.kind == Kind::platform) return named;
      return count == 0 || devices == nullptr ? Subject{Kind::device, nullptr, CL_INVALID_VALUE}
                                              : subject_of(devices[0]);
    }(rest...);
  } else {
    return subject_of(first);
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

// What a function answers when nothing can serve it: the specification's own code where it has one.
constexpr cl_int refusal_of(Fn function) {
  switch (function) {
    case Fn::clGetPlatformIDs:
      return -1001;  // CL_PLATFORM_NOT_FOUND_KHR
    case Fn::clGetPlatformInfo:
    case Fn::clCreateContextFromType:
      return CL_INVALID_PLATFORM;
    case Fn::clUnloadCompiler:
      return CL_SUCCESS;  // only a hint
    case Fn::clGetKernelArgInfo:
      return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    case Fn::clCreateSubDevices:
    case Fn::clCreateProgramWithBuiltInKernels:
      return CL_INVALID_VALUE;
    case Fn::clGetPipeInfo:
      return CL_INVALID_MEM_OBJECT;
    default:
      return CL_INVALID_OPERATION;
  }
}

}  // namespace clshim::dispatch
