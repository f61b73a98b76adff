// Calls that a driver has under another name, or that need no work on it.
#include "core/base/query.hpp"
#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

// A root device has no reference count. Before OpenCL 1.2, only cl_ext_device_fission makes other devices.
cl_int count_reference(const Driver& cl, cl_device_id device, Pointer<Fn::clRetainDevice> of_1_2,
                       Pointer<Fn::clRetainDeviceEXT> of_extension) {
  if (cl.root_devices.contains(device)) return CL_SUCCESS;
  if (const auto count = of_1_2 != nullptr ? of_1_2 : of_extension) return count(device);
  cl_device_type type = 0;
  return query_into(type, cl.native.clGetDeviceInfo, device, CL_DEVICE_TYPE);
}

}  // namespace

cl_int retain_device(const Driver& cl, cl_device_id device) {
  return count_reference(cl, device, cl.native.clRetainDevice, cl.native.clRetainDeviceEXT);
}

cl_int release_device(const Driver& cl, cl_device_id device) {
  return count_reference(cl, device, cl.native.clReleaseDevice, cl.native.clReleaseDeviceEXT);
}

// Only a hint, and the gate has checked the platform.
cl_int unload_platform_compiler(const Driver& /*cl*/, cl_platform_id /*platform*/) { return CL_SUCCESS; }

void* look_up_in_driver(const Driver& cl, cl_platform_id /*platform*/, const char* name) { return cl.own_lookup(name); }

cl_int enqueue_task(const Driver& cl, cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* list,
                    cl_event* event) {
  const size_t one = 1;
  return cl.native.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, count, list, event);
}

cl_program create_program_with_il(const Driver& cl, cl_context context, const void* il, size_t length,
                                  cl_int* errcode) {
  return cl.create_program_with_il_khr(context, il, length, errcode);
}

cl_int get_sub_group_info(const Driver& cl, cl_kernel kernel, cl_device_id device, cl_uint name, size_t input_size,
                          const void* input, size_t room, void* value, size_t* size) {
  if (name != CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE && name != CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE) {
    return CL_INVALID_VALUE;
  }
  return cl.native.clGetKernelSubGroupInfoKHR(kernel, device, name, input_size, input, room, value, size);
}

cl_int get_sub_group_info_khr(const Driver& cl, cl_kernel kernel, cl_device_id device, cl_uint name, size_t input_size,
                              const void* input, size_t room, void* value, size_t* size) {
  return cl.native.clGetKernelSubGroupInfo(kernel, device, name, input_size, input, room, value, size);
}

cl_int suggest_local_size(const Driver& cl, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                          const size_t* offset, const size_t* global, size_t* local) {
  return cl.suggest_local_size_khr(queue, kernel, dimensions, offset, global, local);
}

}  // namespace clshim_impl::core
