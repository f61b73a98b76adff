// PoCL as a true driver of the version in OLD_POCL_VERSION: 100, 110 or 120. It lacks the newer functions, and refuses
// the newer queries and arguments. It changes PoCL's own dispatch table, to which every object points.
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "core/functions.hpp"
#include "fake.hpp"

// What PoCL itself does, for comparisons.
extern "C" {
__attribute__((visibility("default"))) cl_icd_dispatch pocl_itself;
}

namespace {

unsigned version = 0;

struct Names {
  cl_uint first;
  cl_uint last;
  unsigned since;
};

// From the order of the names in CL/cl.h, so that it does not depend on the table that is tested.
constexpr Names kNewerNames[] = {
    {CL_PLATFORM_HOST_TIMER_RESOLUTION, CL_PLATFORM_EXTENSIONS_WITH_VERSION, 210},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_OPENCL_C_VERSION, 110},
    {CL_DEVICE_LINKER_AVAILABLE, CL_DEVICE_PRINTF_BUFFER_SIZE, 120},
    {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, 200},
    {CL_CONTEXT_NUM_DEVICES, CL_CONTEXT_NUM_DEVICES, 110},
    {CL_QUEUE_SIZE, CL_QUEUE_PROPERTIES_ARRAY, 200},
    {CL_MEM_ASSOCIATED_MEMOBJECT, CL_MEM_OFFSET, 110},
    {CL_MEM_USES_SVM_POINTER, CL_MEM_PROPERTIES, 200},
    {CL_IMAGE_ARRAY_SIZE, CL_IMAGE_NUM_SAMPLES, 120},
    {CL_PROGRAM_NUM_KERNELS, CL_PROGRAM_KERNEL_NAMES, 120},
    {CL_PROGRAM_IL, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, 210},
    {CL_PROGRAM_BINARY_TYPE, CL_PROGRAM_BINARY_TYPE, 120},
    {CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, 200},
    {CL_EVENT_CONTEXT, CL_EVENT_CONTEXT, 110},
    {CL_PROFILING_COMMAND_COMPLETE, CL_PROFILING_COMMAND_COMPLETE, 200},
};

template <auto Member, class... Objects>
cl_int CL_API_CALL query(Objects... objects, cl_uint name, size_t room, void* value, size_t* size) {
  for (const Names& names : kNewerNames) {
    if (name >= names.first && name <= names.last && version < names.since) return CL_INVALID_VALUE;
  }
  const std::string number = "1." + std::to_string(version / 10 % 10) + " old";
  const clshim_impl::Reply reply{room, value, size};
  if (name == CL_PLATFORM_VERSION || name == CL_DEVICE_VERSION) return reply.text(("OpenCL " + number).c_str());
  if (name == CL_DEVICE_OPENCL_C_VERSION) return reply.text(("OpenCL C " + number).c_str());
  return (pocl_itself.*Member)(objects..., name, room, value, size);
}

template <auto Member, class... Objects>
void refuse_newer_names(cl_icd_dispatch& table) {
  table.*Member = &query<Member, Objects...>;
}

void refuse_newer_arguments(cl_icd_dispatch& table) {
  table.clCreateContext = [](const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                             auto notify, void* data, cl_int* errcode) -> cl_context {
    for (const auto* pair = properties; version < 120 && pair != nullptr && pair[0] != 0; pair += 2) {
      if (pair[0] == CL_CONTEXT_INTEROP_USER_SYNC) count = 0;
    }
    return pocl_itself.clCreateContext(properties, count, devices, notify, data, errcode);
  };
  table.clCreateBuffer = [](cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* errcode) {
    const bool is_newer = version < 120 && flags >= CL_MEM_HOST_WRITE_ONLY;
    return pocl_itself.clCreateBuffer(context, is_newer ? ~cl_mem_flags{0} : flags, size, host, errcode);
  };
  table.clGetSupportedImageFormats = [](cl_context context, cl_mem_flags flags, cl_mem_object_type type, auto... rest) {
    if ((flags & CL_MEM_KERNEL_READ_AND_WRITE) != 0 || (version < 120 && type > CL_MEM_OBJECT_IMAGE3D))
      return CL_INVALID_VALUE;
    return pocl_itself.clGetSupportedImageFormats(context, flags, type, rest...);
  };
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                    const size_t* global, auto... rest) {
    if (global == nullptr || std::count(global, global + dimensions, 0) > 0) return CL_INVALID_GLOBAL_WORK_SIZE;
    if (version < 110 && offset != nullptr) return CL_INVALID_GLOBAL_OFFSET;
    return pocl_itself.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, rest...);
  };
  table.clCreateImage = [](cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           const cl_image_desc* description, void* host, cl_int* errcode) -> cl_mem {
    if (description->image_type != CL_MEM_OBJECT_IMAGE2D || description->buffer == nullptr)
      return pocl_itself.clCreateImage(context, flags, format, description, host, errcode);
    if (errcode != nullptr) *errcode = CL_INVALID_IMAGE_DESCRIPTOR;
    return nullptr;
  };
}

cl_platform_id age_pocl() {
  const char* const wanted = std::getenv("OLD_POCL_VERSION");
  void* const pocl = dlopen("libpocl.so.2", RTLD_NOW);
  if (wanted == nullptr || pocl == nullptr) return nullptr;
  version = static_cast<unsigned>(std::strtoul(wanted, nullptr, 10));
  const auto look_up = reinterpret_cast<void* (*)(const char*)>(dlsym(pocl, "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(look_up("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);

  cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platform);
  pocl_itself = table;
  refuse_newer_names<&cl_icd_dispatch::clGetPlatformInfo, cl_platform_id>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetDeviceInfo, cl_device_id>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetContextInfo, cl_context>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetCommandQueueInfo, cl_command_queue>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetMemObjectInfo, cl_mem>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetImageInfo, cl_mem>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetProgramInfo, cl_program>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetProgramBuildInfo, cl_program, cl_device_id>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetEventInfo, cl_event>(table);
  refuse_newer_names<&cl_icd_dispatch::clGetEventProfilingInfo, cl_event>(table);
  refuse_newer_arguments(table);
  for (const auto& function : clshim_impl::kFunctions) {
    const bool is_in_table = function.slot < sizeof table / sizeof(void*);
    if (function.since > version && is_in_table) reinterpret_cast<void**>(&table)[function.slot] = nullptr;
  }
  return platform;
}

cl_int CL_API_CALL get_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  static cl_platform_id platform = age_pocl();
  if (ids != nullptr && room > 0) *ids = platform;
  if (count != nullptr) *count = 1;
  return platform != nullptr ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

}  // namespace

FAKE_EXPORT void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(&get_platform_ids);
  if (std::string_view(name) != "clGetPlatformInfo") return nullptr;
  return reinterpret_cast<void*>(&query<&cl_icd_dispatch::clGetPlatformInfo, cl_platform_id>);
}
