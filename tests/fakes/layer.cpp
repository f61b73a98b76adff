// A layer. It adds its own name to every platform's, and supplies clCloneKernel. Its configuration:
//
//   name    what it adds
//   wraps   "1" to hand out platforms that are no ICD objects
//   refuses "1" to fail when it is started
#include <CL/cl_icd.h>

#include "behaviour.hpp"
#include "fake.hpp"
#include "kit/base.hpp"

namespace {

const cl_icd_dispatch* next = nullptr;
cl_icd_dispatch own{};

// Wrapping twice unwraps.
cl_platform_id wrapped(cl_platform_id platform) {
  const bool wraps = !fake::setting("wraps").empty() && platform != nullptr;
  return wraps ? reinterpret_cast<cl_platform_id>(~reinterpret_cast<std::uintptr_t>(platform)) : platform;
}

cl_int CL_API_CALL get_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  cl_uint total = 0;
  const cl_int status = next->clGetPlatformIDs(room, ids, &total);
  for (cl_uint i = 0; ids != nullptr && i < std::min(room, total); ++i) ids[i] = wrapped(ids[i]);
  if (count != nullptr) *count = total;
  return status;
}

cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_uint name, size_t room, void* value, size_t* size) {
  if (name != CL_PLATFORM_NAME) return next->clGetPlatformInfo(wrapped(platform), name, room, value, size);
  const std::string text =
      clshim_impl::query_text(next->clGetPlatformInfo, wrapped(platform), name) + '+' + fake::setting("name");
  return clshim_impl::Reply{room, value, size}.text(text);
}

cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                                  cl_uint* count) {
  return next->clGetDeviceIDs(wrapped(platform), type, room, ids, count);
}

cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int* /*errcode*/) { return kernel; }

}  // namespace

FAKE_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint /*name*/, size_t /*room*/, void* value, size_t* /*size*/) {
  *static_cast<cl_uint*>(value) = 100;
  return CL_SUCCESS;
}

#ifdef FAKE_NEWER_INIT
FAKE_EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint /*length*/, const cl_icd_dispatch* below,
                                                         cl_uint* count, const cl_icd_dispatch** table,
                                                         const cl_ulong* /*properties*/) {
#else
FAKE_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint /*length*/, const cl_icd_dispatch* below, cl_uint* count,
                                           const cl_icd_dispatch** table) {
#endif
  next = below;
  own.clGetPlatformIDs = &get_platform_ids;
  own.clGetPlatformInfo = &get_platform_info;
  own.clGetDeviceIDs = &get_device_ids;
  own.clCloneKernel = &clone_kernel;
  *count = sizeof own / sizeof(void*);
  *table = &own;
  return fake::setting("refuses").empty() ? CL_SUCCESS : CL_INVALID_VALUE;
}
