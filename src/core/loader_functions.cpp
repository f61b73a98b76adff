// The calls that a loader answers itself: the list of platforms, the default platform and extension lookups.
#include "core/gate.hpp"
#include "core/loading.hpp"
#include "core/owner.hpp"
#include "core/routes.hpp"

namespace clshim_impl::core {
namespace {

cl_int CL_API_CALL get_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  if (ids != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
  const auto total = static_cast<cl_uint>(loaded().platforms.size());
  for (cl_uint i = 0; ids != nullptr && i < std::min(room, total); ++i) ids[i] = loaded().platforms[i]->found.id;
  if (count != nullptr) *count = total;
  return CL_SUCCESS;
}

// The specification leaves a null platform to the implementation, and programs count on getting the default one.
cl_int CL_API_CALL get_platform_info(cl_platform_id id, cl_platform_info name, size_t room, void* value, size_t* size) {
  const Platform* const platform = find_platform(id);
  if (platform == nullptr) return CL_INVALID_PLATFORM;
  bypass_library_if_shut_down();
  return platform->without_devices.call<Fn::clGetPlatformInfo>(platform->found.id, name, room, value, size);
}

cl_int CL_API_CALL get_device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* ids,
                                  cl_uint* count) {
  if (count != nullptr) *count = 0;  // some drivers leave it unwritten when they have no device
  Platform* const platform = find_platform(id);
  if (platform == nullptr) {
    const auto of_library = loaded().source.exports.clGetDeviceIDs;
    return of_library != nullptr ? of_library(id, type, room, ids, count) : CL_INVALID_PLATFORM;
  }
  bypass_library_if_shut_down();
  const Devices* const devices = list_devices(*platform);
  if (devices != nullptr && devices->is_given_up) return CL_DEVICE_NOT_FOUND;
  return platform->without_devices.call<Fn::clGetDeviceIDs>(platform->found.id, type, room, ids, count);
}

// Like other loaders, we answer a lookup of these names ourselves. Our slot checks that the driver has the function.
std::optional<Fn> extension_with_slot(std::string_view name) {
  const std::optional<Fn> id = find_function(name);
  return id && !function_of(*id).is_core() ? id : std::nullopt;
}

// KHR functions that became core, for drivers that answer only to the new name.
void* promoted_function(const Driver& driver, std::string_view name) {
  if (!ends_with(name, "KHR")) return nullptr;
  name.remove_suffix(3);
  for (const Fn id :
       {Fn::clCreateProgramWithIL, Fn::clCreateCommandQueueWithProperties, Fn::clGetKernelSuggestedLocalWorkSize}) {
    if (name == function_of(id).name() && driver.has(id)) return get(symbols(), id);
  }
  return nullptr;
}

void* CL_API_CALL look_up_for_platform(cl_platform_id id, const char* name) {
  const Platform* const platform = find_platform(id);
  if (name == nullptr || platform == nullptr) return nullptr;
  const Driver& driver = platform->without_devices;
  if (const std::optional<Fn> function = extension_with_slot(name)) {
    const Support support = find_driver(*function, handle_of(platform->found.id))->support(*function);
    if (support.level != CLSHIM_SUPPORT_UNAVAILABLE) return get(symbols(), *function);
    if (platform->table != nullptr) return driver.own_lookup != nullptr ? driver.own_lookup(name) : nullptr;
  }
  const Lookup of_library = loaded().source.exports.clGetExtensionFunctionAddress;
  if (of_library != nullptr && std::string_view(name) == kLoaderInfo) return of_library(name);
  bypass_library_if_shut_down();
  void* const address = driver.call<Fn::clGetExtensionFunctionAddressForPlatform>(platform->found.id, name);
  return address != nullptr ? address : promoted_function(driver, name);
}

void* CL_API_CALL look_up(const char* name) {
  if (name == nullptr) return nullptr;
  if (const std::optional<Fn> function = extension_with_slot(name)) return get(symbols(), *function);
  if (const Lookup of_library = loaded().source.exports.clGetExtensionFunctionAddress) {
    if (void* address = of_library(name)) return address;
  }
  for (const Owned<Platform>& platform : loaded().platforms) {
    const bool has_its_suffix = !platform->icd_suffix.is_empty() && ends_with(name, platform->icd_suffix);
    if (!has_its_suffix && loaded().platforms.size() > 1) continue;
    if (void* address = look_up_for_platform(platform->found.id, name)) return address;
  }
  return nullptr;
}

}  // namespace

void* loader_function(Fn id) {
  if (id == Fn::clGetExtensionFunctionAddress) return reinterpret_cast<void*>(&look_up);
  if (id == Fn::clGetExtensionFunctionAddressForPlatform) return reinterpret_cast<void*>(&look_up_for_platform);
  if (loaded().platforms.is_empty()) return nullptr;

  const Source& source = loaded().source;
  void* const exported = get(source.exports, id);
  const bool can_use_export = exported != nullptr && !loaded().may_outlive_library;
  switch (id) {
    case Fn::clGetPlatformIDs:
      return can_use_export && !source.lists_a_platform_twice ? exported : reinterpret_cast<void*>(&get_platform_ids);
    case Fn::clGetPlatformInfo:
      return can_use_export ? exported : reinterpret_cast<void*>(&get_platform_info);
    case Fn::clGetDeviceIDs:
      return reinterpret_cast<void*>(&get_device_ids);
    case Fn::clUnloadCompiler:
      return exported;
    default:
      return nullptr;
  }
}

}  // namespace clshim_impl::core
