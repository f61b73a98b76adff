/* Makes one call many times, as a program (WITH_MAIN and WITH_LOOP), a plugin (WITH_LOOP) or a plugin's host.
 * Its arguments are a word for the call, and how often to make it. */
#include <clshim/core.h>
#include <stdlib.h>
#include <string.h>

int loop(const char* call, long turns);

#ifdef WITH_LOOP
#ifdef WITH_TABLE
#define CL(function) table->function
#else
#define CL(function) function
#endif

int loop(const char* call, long turns) {
#ifdef WITH_TABLE
  const clshim_symbols* const table = clshim_get_symbols();
#endif
  cl_platform_id platforms[8];
  cl_uint count = 0;
  cl_device_id device = NULL;
  CL(clGetPlatformIDs)(8, platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    char version[32] = "";
    cl_device_id found = NULL;
    CL(clGetPlatformInfo)(platforms[i], CL_PLATFORM_VERSION, sizeof version, version, NULL);
    CL(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_ALL, 1, &found, NULL);
    if (device == NULL && strstr(version, "3.0") != NULL) device = found;
  }
  /* The driver takes its one object for anything. */
  cl_int status = device != NULL ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
  if (strcmp(call, "argument") == 0) {
    while (turns-- > 0) status |= CL(clSetKernelArg)((cl_kernel)device, 0, 0, NULL);
  } else if (strcmp(call, "retain") == 0) {
    while (turns-- > 0) status |= CL(clRetainDevice)(device);
  } else if (strcmp(call, "range") == 0) {
    const size_t size = 1;
    cl_command_queue queue = (cl_command_queue)device;
    while (turns-- > 0) status |= CL(clEnqueueNDRangeKernel)(queue, NULL, 1, NULL, &size, NULL, 0, NULL, NULL);
  } else {
    while (turns-- > 0) status |= CL(clEnqueueFillBuffer)((cl_command_queue)device, NULL, NULL, 0, 0, 0, 0, NULL, NULL);
  }
  return status != CL_SUCCESS;
}
#endif

#ifdef WITH_MAIN
int main(int count, char** words) { return count != 3 || loop(words[1], atol(words[2])); }
#endif
