// The calls that a loader answers itself: platforms, the default platform and extension lookups.
#include "core/base/query.hpp"
#include "core/base/text.hpp"
#include "core/dispatch/routes.hpp"
#include "core/dispatch/thunks.hpp"

namespace clshim_core::dispatch {
namespace {

const library::Implementation& opened() { return state().config->implementation; }

// The specification leaves a null platform to the implementation, and programs count on getting the default one.
cl_platform_id or_default(cl_platform_id platform) {
  return platform == nullptr && state().default_platform != nullptr ? state().default_platform->found.id : platform;
}

cl_int CL_API_CALL get_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  if (ids != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
  const auto total = static_cast<cl_uint>(state().platforms.size());
  for (cl_uint i = 0; ids != nullptr && i < std::min(room, total); ++i) ids[i] = state().platforms[i]->found.id;
  if (count != nullptr) *count = total;
  return CL_SUCCESS;
}

cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                                     size_t* size) {
  return gate<Fn::clGetPlatformInfo>()(or_default(platform), name, room, value, size);
}

cl_int CL_API_CALL get_device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* ids,
                                  cl_uint* count) {
  if (count != nullptr) *count = 0;  // some drivers leave it unwritten when they have no device
  Platform* const platform = state().platform_of(id);
  if (platform == nullptr) {
    const auto library = opened().exports.clGetDeviceIDs;
    return library != nullptr ? library(id, type, room, ids, count) : CL_INVALID_PLATFORM;
  }
  state().bypass_library_if_shut_down();
  const Devices* const devices = examine(*platform, *state().observer);
  if (devices != nullptr && devices->thrown) return CL_DEVICE_NOT_FOUND;
  return platform->without_devices->driver.native.clGetDeviceIDs(platform->found.id, type, room, ids, count);
}

// cl_loader_info
cl_int CL_API_CALL get_loader_info(cl_uint name, size_t room, void* value, size_t* size) {
  constexpr const char* kAnswers[] = {"OpenCL 3.1", CLSHIM_VERSION, "clshim", "The clshim authors"};
  return name >= 1 && name <= std::size(kAnswers) ? answer_text(kAnswers[name - 1], room, value, size)
                                                  : CL_INVALID_VALUE;
}

// The names that are the loader's own, whatever the platform.
void* of_loader(std::string_view name) {
  const bool is_the_loader = opened().is_direct() || state().config->own.form == library::Form::drop_in;
  return name == library::kLoaderInfo && is_the_loader ? reinterpret_cast<void*>(&get_loader_info) : nullptr;
}

// Like other loaders, we answer a lookup of these names with our own definition. Ours checks that the driver has it.
std::optional<Fn> listed_extension(std::string_view name) {
  const std::optional<Fn> id = find_function(name);
  return id && !function_of(*id).is_core() ? id : std::nullopt;
}

// KHR functions that became core, for drivers that answer only to the new name.
void* promoted(const fallback::Driver& driver, std::string_view name) {
  for (const Fn id :
       {Fn::clCreateProgramWithIL, Fn::clCreateCommandQueueWithProperties, Fn::clGetKernelSuggestedLocalWorkSize}) {
    const std::string_view core = function_of(id).name();
    if (starts_with(name, core) && name.substr(core.size()) == "KHR" && driver.has(id))
      return state().config->own.definition(id);
  }
  return nullptr;
}

// One of these is clIcdSetPlatformDispatchDataKHR, with which a caller could take a driver away from the system's
// loader.
bool is_for_loaders_only(std::string_view name) { return opened().is_direct() && starts_with(name, "clIcd"); }

void* CL_API_CALL look_up_for_platform(cl_platform_id id, const char* name) {
  if (name == nullptr || is_for_loaders_only(name)) return nullptr;
  if (void* own = of_loader(name)) return own;
  const Platform* platform = state().platform_of(id);
  if (platform == nullptr) return nullptr;
  const fallback::Driver& driver = platform->without_devices->driver;
  if (const std::optional<Fn> listed = listed_extension(name)) {
    const Capabilities* capabilities = state().capabilities_of(*listed, handle_of(platform->found.id));
    if (capabilities != nullptr && capabilities->support(*listed).level != CLSHIM_SUPPORT_UNAVAILABLE) {
      return state().config->own.definition(*listed);
    }
    if (platform->table != nullptr) return driver.own_lookup != nullptr ? driver.own_lookup(name) : nullptr;
  }
  const auto library = opened().exports.clGetExtensionFunctionAddress;
  if (library != nullptr && std::string_view(name) == library::kLoaderInfo) return library(name);
  void* address = gate<Fn::clGetExtensionFunctionAddressForPlatform>()(platform->found.id, name);
  return address != nullptr ? address : promoted(driver, name);
}

void* CL_API_CALL look_up(const char* name) {
  if (name == nullptr) return nullptr;
  if (void* own = of_loader(name)) return own;
  if (const std::optional<Fn> listed = listed_extension(name)) return state().config->own.definition(*listed);
  if (const library::Lookup library = opened().exports.clGetExtensionFunctionAddress) {
    if (void* address = library(name)) return address;
  }
  for (const Platform* platform : state().platforms) {
    const bool has_suffix = !platform->icd_suffix.empty() && ends_with(name, platform->icd_suffix);
    if (!has_suffix && state().platforms.size() > 1) continue;
    if (void* address = look_up_for_platform(platform->found.id, name)) return address;
  }
  return nullptr;
}

}  // namespace

void* as_loader(const State& loaded, Fn id, void* route) {
  const library::Implementation& implementation = loaded.config->implementation;
  void* const exported = get(implementation.exports, id);
  if (id == Fn::clGetExtensionFunctionAddress) return reinterpret_cast<void*>(&look_up);
  if (id == Fn::clGetExtensionFunctionAddressForPlatform) return reinterpret_cast<void*>(&look_up_for_platform);
  if (loaded.platforms.empty()) return route;
  switch (id) {
    case Fn::clGetPlatformIDs:
      return exported != nullptr && !implementation.lists_a_platform_twice && !loaded.may_outlive_library
                 ? exported
                 : reinterpret_cast<void*>(&get_platform_ids);
    case Fn::clGetPlatformInfo:
      return route == exported ? route : reinterpret_cast<void*>(&get_platform_info);
    case Fn::clGetDeviceIDs:
      return reinterpret_cast<void*>(&get_device_ids);
    case Fn::clUnloadCompiler:
      return exported != nullptr ? exported : refusal(id);
    default:
      return route;
  }
}

}  // namespace clshim_core::dispatch
