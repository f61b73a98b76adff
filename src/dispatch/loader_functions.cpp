// The calls that a loader answers itself: platforms, the default platform and extension lookups.
#include "base/query.hpp"
#include "base/text.hpp"
#include "dispatch/routes.hpp"
#include "dispatch/thunks.hpp"

namespace clshim_core::dispatch {
namespace {

// The specification leaves a null platform to the implementation, and programs count on getting the first.
cl_platform_id or_default(cl_platform_id platform) {
  return platform != nullptr ? platform : state().platforms[0].found.id;
}

cl_int CL_API_CALL get_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  if (ids != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
  const auto total = static_cast<cl_uint>(state().platforms.size());
  for (cl_uint i = 0; ids != nullptr && i < std::min(room, total); ++i) ids[i] = state().platforms[i].found.id;
  if (count != nullptr) *count = total;
  return CL_SUCCESS;
}

cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                                     size_t* size) {
  return gate<Fn::clGetPlatformInfo>()(or_default(platform), name, room, value, size);
}

cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                                  cl_uint* count) {
  if (count != nullptr) *count = 0;  // some drivers leave it unwritten when they have no device
  const auto next = state().common.clGetDeviceIDs;
  return next(next == gate<Fn::clGetDeviceIDs>() ? or_default(platform) : platform, type, room, ids, count);
}

// cl_loader_info
cl_int CL_API_CALL get_loader_info(cl_uint name, size_t room, void* value, size_t* size) {
  constexpr const char* kAnswers[] = {"OpenCL 3.0", CLSHIM_VERSION, "clshim", "The clshim authors"};
  return name >= 1 && name <= std::size(kAnswers) ? answer_text(kAnswers[name - 1], room, value, size)
                                                  : CL_INVALID_VALUE;
}

// Loaders hand out their own entry for these names whether or not the driver has the function; ours has the gate.
std::optional<Fn> listed_extension(std::string_view name) {
  const std::optional<Fn> id = find_function(name);
  return id && !function_of(*id).is_core() ? id : std::nullopt;
}

// KHR functions that became core, for drivers that answer only to the new name.
void* promoted(const Capabilities& capabilities, std::string_view name) {
  for (const Fn id :
       {Fn::clCreateProgramWithIL, Fn::clCreateCommandQueueWithProperties, Fn::clGetKernelSuggestedLocalWorkSize}) {
    const std::string_view core = function_of(id).name;
    if (starts_with(name, core) && name.substr(core.size()) == "KHR" && capabilities.driver.has(id)) {
      return state().own.definition(id);
    }
  }
  return nullptr;
}

// With the setter among these, a caller could take an ICD 2 driver away from the system's loader.
bool is_for_loaders_only(std::string_view name) {
  return state().implementation.is_direct() && starts_with(name, "clIcd");
}

void* CL_API_CALL look_up_for_platform(cl_platform_id id, const char* name) {
  const Platform* platform = state().platform_of(or_default(id));
  if (platform == nullptr || name == nullptr || is_for_loaders_only(name)) return nullptr;
  const Capabilities& capabilities = platform->oldest_capabilities();
  if (const std::optional<Fn> listed = listed_extension(name)) {
    if (capabilities.support(*listed).level != CLSHIM_SUPPORT_UNAVAILABLE) return state().own.definition(*listed);
    if (platform->table != nullptr) {
      return capabilities.driver.own_lookup != nullptr ? capabilities.driver.own_lookup(name) : nullptr;
    }
  }
  void* address = gate<Fn::clGetExtensionFunctionAddressForPlatform>()(platform->found.id, name);
  return address != nullptr ? address : promoted(capabilities, name);
}

void* CL_API_CALL look_up(const char* name) {
  if (name == nullptr) return nullptr;
  if (const std::optional<Fn> listed = listed_extension(name)) return state().own.definition(*listed);
  if (const discovery::Lookup library = state().implementation.exports.clGetExtensionFunctionAddress) {
    if (void* address = library(name)) return address;
  } else if (std::string_view(name) == "clGetICDLoaderInfoOCLICD") {
    return reinterpret_cast<void*>(&get_loader_info);
  }
  for (const Platform& platform : state().platforms) {
    const bool has_suffix = !platform.icd_suffix.empty() && ends_with(name, platform.icd_suffix);
    if (!has_suffix && state().platforms.size() > 1) continue;
    if (void* address = look_up_for_platform(platform.found.id, name)) return address;
  }
  return nullptr;
}

}  // namespace

void add_loader_functions(State& loaded) {
  clshim_symbols& routes = loaded.routed;
  const clshim_symbols& exports = loaded.implementation.exports;
  const bool lists_well = exports.clGetPlatformIDs != nullptr && !loaded.implementation.lists_a_platform_twice;
  routes.clGetPlatformIDs = lists_well ? exports.clGetPlatformIDs : &get_platform_ids;
  if (routes.clGetPlatformInfo == gate<Fn::clGetPlatformInfo>()) routes.clGetPlatformInfo = &get_platform_info;
  loaded.common.clGetDeviceIDs = routes.clGetDeviceIDs;
  routes.clGetDeviceIDs = &get_device_ids;
  set(routes, Fn::clUnloadCompiler,
      exports.clUnloadCompiler != nullptr ? get(exports, Fn::clUnloadCompiler) : refusal(Fn::clUnloadCompiler));
  routes.clGetExtensionFunctionAddress = &look_up;
  routes.clGetExtensionFunctionAddressForPlatform = &look_up_for_platform;
}

}  // namespace clshim_core::dispatch
