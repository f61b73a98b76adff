// An ICD driver that does nothing, so that a call's cost is the loader's.
#include <CL/cl_icd.h>

#include <cstring>
#include <tuple>

#ifndef NULL_VERSION
#define NULL_VERSION "1.1"
#endif

namespace {

struct Object {
  const cl_icd_dispatch* dispatch;
};
const Object& object();

cl_int answer(const void* data, size_t size, size_t room, void* value, size_t* size_ret) {
  if (value != nullptr && room < size) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, data, size);
  if (size_ret != nullptr) *size_ret = size;
  return CL_SUCCESS;
}

template <class Handle>
cl_int get_info(Handle /*handle*/, cl_uint name, size_t room, void* value, size_t* size_ret) {
  const cl_device_type type = CL_DEVICE_TYPE_CUSTOM;
  if (name == CL_DEVICE_TYPE) return answer(&type, sizeof type, room, value, size_ret);
  const void* const platform = &object();
  if (name == CL_DEVICE_PLATFORM) return answer(&platform, sizeof platform, room, value, size_ret);
  if (name == CL_DEVICE_AVAILABLE) return CL_INVALID_VALUE;
  const char* text = name == CL_PLATFORM_VERSION || name == CL_DEVICE_VERSION ? "OpenCL " NULL_VERSION " null"
                     : name == CL_PLATFORM_EXTENSIONS                         ? "cl_khr_icd"
                                                                              : "null";
  return answer(text, std::strlen(text) + 1, room, value, size_ret);
}

// One object stands for the platform, the device and all others.
template <class Handle>
cl_int list(cl_uint /*room*/, Handle* to, cl_uint* count) {
  if (to != nullptr) *to = reinterpret_cast<Handle>(const_cast<Object*>(&object()));
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

// The last argument receives the status.
template <class Handle, class... Arguments>
Handle make(Arguments... arguments) {
  if (cl_int* status = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...))) *status = CL_SUCCESS;
  return reinterpret_cast<Handle>(const_cast<Object*>(&object()));
}

template <class... Arguments>
cl_int succeed(Arguments... /*arguments*/) {
  return CL_SUCCESS;
}

// Every program's binary is one byte.
void add_builds(cl_icd_dispatch& table) {
  table.clCreateContext = &make;
  table.clCreateProgramWithSource = &make;
  table.clCreateProgramWithBinary = &make;
  table.clBuildProgram = &succeed;
  table.clReleaseProgram = &succeed;
  table.clGetProgramInfo = [](cl_program, cl_uint name, size_t room, void* value, size_t* size_ret) {
    const size_t one = 1;
    if (name == CL_PROGRAM_BINARY_SIZES) return answer(&one, sizeof one, room, value, size_ret);
    return name == CL_PROGRAM_BINARIES ? CL_SUCCESS : CL_INVALID_VALUE;
  };
}

template <class... Arguments>
cl_int enqueue(Arguments... arguments) {
  if (cl_event* event = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...))) list(1, event, nullptr);
  return CL_SUCCESS;
}

// Every kernel has seven arguments of unknown types, and every command has ended at once.
void add_commands(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = &make;
  table.clCreateBuffer = &make;
  table.clCreateKernel = &make;
  table.clGetKernelInfo = [](cl_kernel, cl_uint name, size_t room, void* value, size_t* size_ret) {
    const cl_uint count = 7;
    return name == CL_KERNEL_NUM_ARGS ? answer(&count, sizeof count, room, value, size_ret) : CL_INVALID_VALUE;
  };
  table.clGetEventInfo = [](cl_event, cl_uint /*name*/, size_t room, void* value, size_t* /*size_ret*/) {
    std::memset(value, 0, room);
    return CL_SUCCESS;
  };
  table.clEnqueueNDRangeKernel = &enqueue;
  table.clEnqueueWriteBuffer = &enqueue;
  table.clWaitForEvents = &succeed;
  table.clRetainContext = table.clReleaseContext = &succeed;
  table.clRetainCommandQueue = table.clReleaseCommandQueue = &succeed;
  table.clRetainMemObject = table.clReleaseMemObject = &succeed;
  table.clRetainKernel = table.clReleaseKernel = &succeed;
  table.clRetainEvent = table.clReleaseEvent = &succeed;
}

const Object& object() {
  static const cl_icd_dispatch table = [] {
    cl_icd_dispatch made{};
    made.clGetPlatformInfo = &get_info;
    made.clGetDeviceInfo = &get_info;
    made.clGetDeviceIDs = [](cl_platform_id, cl_device_type type, cl_uint room, cl_device_id* to, cl_uint* count) {
      return type == CL_DEVICE_TYPE_ALL ? list(room, to, count) : CL_DEVICE_NOT_FOUND;
    };
    made.clSetKernelArg = &succeed;
    made.clRetainDevice = made.clReleaseDevice = &succeed;
    made.clEnqueueFillBuffer = &succeed;
    add_builds(made);
    add_commands(made);
    return made;
  }();
  static const Object instance{&table};
  return instance;
}

}  // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(&list<cl_platform_id>);
  return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(&get_info<cl_platform_id>) : nullptr;
}
