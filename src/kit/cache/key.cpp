#include "kit/cache/key.hpp"

#include "kit/cache/sha256.hpp"
#include "kit/opencl.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::cache {

std::string key_of(cl_device_id device, TextParts inputs) {
  std::string all = decimal(sizeof(void*));
  const auto add = [&](std::string_view part) { all += concat({" ", decimal(part.size()), ":", part}); };
  auto* const platform = query_value<cl_platform_id>(opencl().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  for (const cl_platform_info name : {CL_PLATFORM_NAME, CL_PLATFORM_VERSION}) {
    add(query_text(opencl().clGetPlatformInfo, platform, name));
  }
  for (const cl_device_info name : {CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION,
                                    CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_EXTENSIONS}) {
    add(query_text(opencl().clGetDeviceInfo, device, name));
  }
  // It defines __IMAGE_SUPPORT__.
  add(decimal(query_value<cl_bool>(opencl().clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT)));
  for (const std::string_view input : inputs) add(input);
  return sha256(all);
}

}  // namespace clshim_impl::cache
