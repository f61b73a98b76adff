/* Stands for a static libOpenCL.a. */
#include <CL/cl.h>

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  *count = 7;
  return CL_SUCCESS;
}
