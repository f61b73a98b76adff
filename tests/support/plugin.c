/* A plugin that holds clshim. It is C, because glibc may never unload a C++ library anyway. */
#include <clshim/clshim.h>
#include <stdio.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED
#endif

static cl_context context;

EXPORTED void plugin_idles(void) {}

EXPORTED void plugin_sets_an_option(void) { clshim_set_option("max_version", "1.2"); }

EXPORTED void plugin_works(void) {
  cl_uint count = 0;
  clGetPlatformIDs(0, NULL, &count);
  context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  printf("%u platforms, ", count);
}

#ifdef WITH_BACKGROUND
EXPORTED void plugin_starts_in_background(void) { clshim_start_in_background(NULL, NULL); }
#endif

__attribute__((destructor)) static void clean_up(void) {
  cl_device_id device = NULL;
  cl_int status = CL_SUCCESS;
  if (context == NULL) return;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  const cl_int finished = clFinish(queue);
  printf(", at exit %d %d %d", status, finished, clReleaseContext(context));
  fflush(stdout);
}
