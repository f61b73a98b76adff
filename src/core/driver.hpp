// How each function is served, for those devices of one platform that are alike.
#pragma once

#include "core/base/memory.hpp"
#include "core/failure.hpp"
#include "core/functions.hpp"

namespace clshim_impl::core {

struct Driver;
struct Fallback;
struct Platform;

// Where a call goes.
struct Route {
  void* function = nullptr;        // null if the call is refused with `error`
  const Driver* driver = nullptr;  // set if `function` is a fallback, which takes this as its first argument
  cl_int error = CL_SUCCESS;
};

inline Route refusal(cl_int error) { return {nullptr, nullptr, error}; }

// The error of a function that nothing can serve: the specification's own code where it has one.
cl_int error_if_missing(Fn id);

template <class FunctionPointer>
struct Signature;
template <class Result, class... Args>
struct Signature<Result(CL_API_CALL*)(Args...)> {
  using OfFallback = Result(const Driver&, Args...);

  static Result follow(const Route& route, Args... args) {
    if (route.function == nullptr) return fail<Result>(route.error, args...);
    if (route.driver != nullptr) return reinterpret_cast<OfFallback*>(route.function)(*route.driver, args...);
    return reinterpret_cast<Result(CL_API_CALL*)(Args...)>(route.function)(args...);
  }
};

struct Support {
  clshim_support level;
  const char* note;  // how the fallback differs or why the function is missing, or ""
};

struct Driver {
  // `extensions` lists what the platform and the device offer.
  void find_functions(const Platform& platform, Version device_version, std::string_view extensions);

  bool has(Fn id) const { return get(native, id) != nullptr; }
  bool is_plainly_native(Fn id) const { return has(id) && fallbacks[index_of(id)] == nullptr; }
  bool is_like(const Driver& other) const;
  Support support(Fn id) const;
  Route route(Fn id) const;

  // Makes the call as the application would have it made: by a fallback, by the native function, or with an error.
  template <Fn F, class... Args>
  auto call(Args... args) const {
    return Signature<Pointer<F>>::follow(route(F), args...);
  }

  Version version = kOldestVersion;  // the lowest of the platform's, the device's and max_version
  clshim_symbols native{};           // null where the function must not be called
  const Fallback* fallbacks[kFunctionCount] = {};
  const char* why_not_native[kFunctionCount] = {};
  List<cl_device_id> root_devices;  // all of the platform

  // Extension functions without a dispatch slot; null unless the device lists the extension.
  Pointer<Fn::clCreateCommandQueueWithProperties> create_queue_khr = nullptr;
  Pointer<Fn::clCreateProgramWithIL> create_program_with_il_khr = nullptr;
  Pointer<Fn::clGetKernelSuggestedLocalWorkSize> suggest_local_size_khr = nullptr;

  // Answers for this platform alone; null where only a lookup that spans several platforms exists.
  Pointer<Fn::clGetExtensionFunctionAddress> own_lookup = nullptr;

  // The driver's barrier, whatever max_version says. See enqueue_wait_for_events.
  Pointer<Fn::clEnqueueBarrierWithWaitList> uncapped_barrier = nullptr;
};

}  // namespace clshim_impl::core
