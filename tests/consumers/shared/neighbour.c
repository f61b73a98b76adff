/* A library that was linked to libOpenCL, in a program that links the shared clshim. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

unsigned platforms_of_neighbour(void) {
  cl_uint count = 0;
  clGetPlatformIDs(0, NULL, &count);
  return count;
}
