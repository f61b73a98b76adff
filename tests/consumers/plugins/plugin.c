#include <clshim/clshim.h>

/* How this plugin's own copy of clshim serves clCreateImage when held to `max_version`, or -1. */
int plugin_support(const char* max_version) {
  cl_device_id device = NULL;
  if (clshim_set_option("max_version", max_version) != CL_SUCCESS) return -1;
  if (clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) return -1;
  return (int)clshim_query_support(device, "clCreateImage", NULL);
}
