#include "kit/cache/key.hpp"

#include "kit/opencl.hpp"
#include "kit/os/environment.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::cache {
namespace {

// Their values are build options, which may name folders of includes.
constexpr const char* kOptionVariables[] = {"POCL_EXTRA_BUILD_FLAGS",       "AMD_OCL_BUILD_OPTIONS",
                                            "AMD_OCL_BUILD_OPTIONS_APPEND", "CLOVER_EXTRA_BUILD_OPTIONS",
                                            "CLOVER_EXTRA_COMPILE_OPTIONS", "OCLGRIND_BUILD_OPTIONS",
                                            "InjectApiBuildOptions"};

// Variables that start so steer a driver's compiler in other ways.
constexpr const char* kCompilerVariables[] = {"AMD_OCL_",
                                              "AMD_DEBUG=",
                                              "CLOVER_EXTRA_",
                                              "CLOVER_DEVICE_CLC_",
                                              "CLVK_CLSPV_",
                                              "IGC_",
                                              "InjectInternalBuildOptions=",
                                              "POCL_EXTRA_",
                                              "POCL_WORK_GROUP_",
                                              "RUSTICL_FEATURES=",
                                              "RUSTICL_DEBUG="};

std::string compiler_variables() {
  std::vector<std::string> entries = os::environment();
  std::sort(entries.begin(), entries.end());
  std::string all;
  for (const std::string& entry : entries) {
    const auto fits = [&](const char* prefix) { return starts_with(entry, prefix); };
    if (std::any_of(std::begin(kCompilerVariables), std::end(kCompilerVariables), fits)) all += entry + '\0';
  }
  return all;
}

}  // namespace

std::string all_options(std::string options) {
  for (const char* variable : kOptionVariables) options += ' ' + os::variable(variable);
  return options;
}

std::string key_of(cl_device_id device, const std::string& source, const std::string& options,
                   const std::string& includes) {
  std::string key = decimal(sizeof(void*));
  const auto add = [&](const std::string& part) { key += concat({" ", decimal(part.size()), ":", part}); };
  auto* const platform = query_value<cl_platform_id>(opencl().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  for (const cl_platform_info name : {CL_PLATFORM_NAME, CL_PLATFORM_VERSION})
    add(query_text(opencl().clGetPlatformInfo, platform, name));
  for (const cl_device_info name : {CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION,
                                    CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_EXTENSIONS}) {
    add(query_text(opencl().clGetDeviceInfo, device, name));
  }
  add(decimal(
      query_value<cl_bool>(opencl().clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT)));  // for __IMAGE_SUPPORT__
  for (const std::string& part : {compiler_variables(), all_options(options), source, includes}) add(part);
  return key;
}

}  // namespace clshim_impl::cache
