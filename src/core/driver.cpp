#include "core/driver.hpp"

#include "core/fallback/catalogue.hpp"
#include "core/handle.hpp"
#include "core/native_functions.hpp"
#include "core/quirks.hpp"

namespace clshim_impl::core {
namespace {

template <class FunctionPointer>
void set_pointer(FunctionPointer& pointer, void* address) {
  pointer = reinterpret_cast<FunctionPointer>(address);
}

bool is_above_max_version(const Platform& platform, const Function& function) {
  return needs_its_version(function) && function.since > platform.settings.max;
}

NativeFunction usable_native(const Platform& platform, const Driver& driver, const Function& function,
                             std::string_view extensions) {
  if (const char* quirk = quirk_that_forbids(function.id, platform, driver)) return {nullptr, quirk};
  if (is_above_max_version(platform, function) && !is_too_new_for(platform, function)) {
    return {nullptr, "it is newer than the setting max_version"};
  }
  return find_native(platform, function.id, extensions);
}

// A layer or a preloaded library may supply a function that the platform's version lacks. Our own fallbacks come first.
void add_functions_of_layers(const Platform& platform, Driver& driver) {
  for (const Function& function : kFunctions) {
    void* const exported = get(platform.source.exports, function.id);
    if (exported == nullptr || driver.fallbacks[index_of(function.id)] != nullptr) continue;
    if (is_too_new_for(platform, function) && !is_above_max_version(platform, function)) {
      set(driver.native, function.id, exported);
    }
  }
}

}  // namespace

cl_int error_if_missing(Fn id) {
  switch (id) {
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

void Driver::find_functions(const Platform& platform, Version device_version, std::string_view extensions) {
  version = std::min(device_version, platform.settings.max);
  own_lookup = find_own_lookup(platform);
  set_pointer(uncapped_barrier, find_native(platform, Fn::clEnqueueBarrierWithWaitList, extensions).address);
  const auto if_offered = [&](const char* extension, const char* name) {
    return has_token(extensions, extension) ? find_by_name(platform, name) : nullptr;
  };
  set_pointer(create_queue_khr, if_offered("cl_khr_create_command_queue", "clCreateCommandQueueWithPropertiesKHR"));
  set_pointer(create_program_with_il_khr, if_offered("cl_khr_il_program", "clCreateProgramWithILKHR"));
  set_pointer(suggest_local_size_khr,
              if_offered("cl_khr_suggested_local_work_size", "clGetKernelSuggestedLocalWorkSizeKHR"));

  for (const Function& function : kFunctions) {
    if (has_no_handle(function.id)) continue;  // the loader answers these, and two of their slots may hold tags
    const NativeFunction found = usable_native(platform, *this, function, extensions);
    set(native, function.id, found.address);
    why_not_native[index_of(function.id)] = found.why_missing;
  }
  choose_fallbacks(*this);
  if (platform.source.is_behind_layer) add_functions_of_layers(platform, *this);
}

bool Driver::is_like(const Driver& other) const {
  const auto is_served_alike = [&](const Function& function) {
    const std::size_t index = index_of(function.id);
    return has(function.id) == other.has(function.id) && fallbacks[index] == other.fallbacks[index];
  };
  return version == other.version && create_queue_khr == other.create_queue_khr &&
         std::all_of(std::begin(kFunctions), std::end(kFunctions), is_served_alike);
}

Support Driver::support(Fn id) const {
  if (const Fallback* fallback = fallbacks[index_of(id)]) return {fallback->level, fallback->note};
  if (has(id) || has_no_handle(id)) return {CLSHIM_SUPPORT_NATIVE, ""};
  return {CLSHIM_SUPPORT_UNAVAILABLE, why_not_native[index_of(id)]};
}

Route Driver::route(Fn id) const {
  if (const Fallback* fallback = fallbacks[index_of(id)]) return {fallback->address(), this};
  return has(id) ? Route{get(native, id)} : refusal(error_if_missing(id));
}

}  // namespace clshim_impl::core
