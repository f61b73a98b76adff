#include "api/loader.hpp"
#include "base/cache_file.hpp"
#include "base/query.hpp"
#include "report/load_log.hpp"

namespace clshim_core::api {
namespace {

constexpr cl_ulong kDefaultMaxBytes = cl_ulong{256} << 20;

// Everything that a binary depends on, each part behind its length.
std::string key_of(cl_device_id device, const char* source, const char* options) {
  auto* const platform = query_value<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  std::string key = std::to_string(sizeof(void*));
  for (const std::string& part :
       {query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
        query_text(clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
        query_text(clGetDeviceInfo, device, CL_DEVICE_VENDOR), query_text(clGetDeviceInfo, device, CL_DEVICE_NAME),
        query_text(clGetDeviceInfo, device, CL_DEVICE_VERSION), query_text(clGetDeviceInfo, device, CL_DRIVER_VERSION),
        std::string(options), std::string(source)}) {
    key += ' ' + std::to_string(part.size()) + ':' + part;
  }
  return key;
}

cl_program from_binary(cl_context context, cl_device_id device, const std::string& binary, const char* options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
  if (program == nullptr || clBuildProgram(program, 1, &device, options, nullptr, nullptr) == CL_SUCCESS) {
    return program;
  }
  clReleaseProgram(program);
  return nullptr;
}

std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices = query_list<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const auto index = static_cast<size_t>(std::find(devices.begin(), devices.end(), device) - devices.begin());
  if (sizes.size() != devices.size() || index >= sizes.size()) return {};
  // Room for every device's binary, as some drivers write through null entries.
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> targets(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) targets[i] = binaries[i].assign(sizes[i], '\0').data();
  const cl_int status =
      clGetProgramInfo(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*), targets.data(), nullptr);
  return status == CL_SUCCESS ? binaries[index] : std::string();
}

}  // namespace
}  // namespace clshim_core::api

cl_program clshim_build_cached(cl_context context, cl_device_id device, const char* source, const char* options,
                               const char* folder, cl_ulong max_bytes, cl_bool* from_cache, cl_int* errcode_ret) {
  using namespace clshim_core;
  if (from_cache != nullptr) *from_cache = CL_FALSE;
  if (source == nullptr) return fail<cl_program>(CL_INVALID_VALUE, errcode_ret);
  if (device == nullptr) return fail<cl_program>(CL_INVALID_DEVICE, errcode_ret);
  if (options == nullptr) options = "";

  cl_program program = nullptr;
  cl_int status = CL_SUCCESS;
  try {
    const CacheFolder cache(folder != nullptr ? folder : CacheFolder::for_user("programs"), "program1",
                            max_bytes != 0 ? max_bytes : api::kDefaultMaxBytes);
    const std::string key = api::key_of(device, source, options);
    if (const auto binary = cache.read(key)) program = api::from_binary(context, device, *binary, options);
    if (program != nullptr) {
      if (from_cache != nullptr) *from_cache = CL_TRUE;
      cache.mark_used(key);
    } else {
      program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
      if (status == CL_SUCCESS) status = clBuildProgram(program, 1, &device, options, nullptr, nullptr);
      const std::string binary = status == CL_SUCCESS ? api::binary_of(program, device) : "";
      if (!binary.empty() && !cache.write(key, binary)) report::log_uncached_program();
    }
  } catch (const std::exception&) {
    if (program == nullptr) status = CL_OUT_OF_HOST_MEMORY;
  }
  if (errcode_ret != nullptr) *errcode_ret = status;
  return program;
}
