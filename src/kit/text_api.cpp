// The queries for text in the C API.
#include <clshim/kit.h>

#include <cstdlib>

#include "kit/base.hpp"

using namespace clshim_impl;

namespace {

// Some drivers leave out the final zero, or give no bytes at all for empty text.
template <class Query, class... Target>
char* ask_for_text(Query query, Target... target) {
  std::size_t size = 0;
  if (query(target..., 0, nullptr, &size) != CL_SUCCESS || size == SIZE_MAX) return nullptr;
  char* const text = static_cast<char*>(std::calloc(size + 1, 1));
  if (text == nullptr || size == 0 || query(target..., size, text, nullptr) == CL_SUCCESS) return text;
  std::free(text);
  return nullptr;
}

}  // namespace

char* clshim_device_text(cl_device_id device, cl_uint query) {
  const bool is_for_platform = query >= CL_PLATFORM_PROFILE && query < CL_DEVICE_TYPE;
  if (!is_for_platform) return ask_for_text(opencl().clGetDeviceInfo, device, query);
  auto* const platform = query_value<cl_platform_id>(opencl().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  return platform != nullptr ? ask_for_text(opencl().clGetPlatformInfo, platform, query) : nullptr;
}

cl_bool clshim_has_extension(cl_device_id device, const char* extension) {
  if (extension == nullptr || *extension == '\0') return CL_FALSE;
  return has_token(core::query_text(opencl().clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), extension) ? CL_TRUE
                                                                                                        : CL_FALSE;
}

char* clshim_build_log(cl_program program, cl_device_id device) {
  return ask_for_text(opencl().clGetProgramBuildInfo, program, device, cl_program_build_info{CL_PROGRAM_BUILD_LOG});
}

void clshim_free_text(char* text) { std::free(text); }
