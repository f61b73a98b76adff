#include "app/drivers/lookups.hpp"

#include "app/form.hpp"
#include "core/loading.hpp"
#include "core/routes.hpp"
#include "kit/queries.hpp"

namespace clshim_impl::drivers {
namespace {

// cl_loader_info
cl_int CL_API_CALL get_loader_info(cl_uint name, size_t room, void* value, size_t* size) {
  constexpr const char* kAnswers[] = {"OpenCL 3.1", CLSHIM_VERSION, "clshim", "The clshim authors"};
  return name >= 1 && name <= std::size(kAnswers) ? answer_text(kAnswers[name - 1], room, value, size)
                                                  : CL_INVALID_VALUE;
}

template <Fn F, class... Platform>
void* look_up_as_loader(const char* name, Platform... platform) {
  if (name == nullptr) return nullptr;
  if (std::string_view(name) == core::kLoaderInfo) return reinterpret_cast<void*>(&get_loader_info);
  // With clIcdSetPlatformDispatchDataKHR, a caller could take a driver away from the system's loader.
  if (starts_with(name, "clIcd") && core::loaded().source.is_direct()) return nullptr;
  return reinterpret_cast<Pointer<F>>(core::loader_function(F))(platform..., name);
}

void* CL_API_CALL look_up_anywhere(const char* name) {
  return look_up_as_loader<Fn::clGetExtensionFunctionAddress>(name);
}

void* CL_API_CALL look_up_on_platform(cl_platform_id platform, const char* name) {
  return look_up_as_loader<Fn::clGetExtensionFunctionAddressForPlatform>(name, platform);
}

}  // namespace

void* as_loader_itself(Fn id, void* route) {
  if (!core::loaded().source.is_direct() && kForm != Form::drop_in) return route;
  if (id == Fn::clGetExtensionFunctionAddress) return reinterpret_cast<void*>(&look_up_anywhere);
  return id == Fn::clGetExtensionFunctionAddressForPlatform ? reinterpret_cast<void*>(&look_up_on_platform) : route;
}

}  // namespace clshim_impl::drivers
