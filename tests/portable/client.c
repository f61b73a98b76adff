/* client [OPTION VALUE]...: makes an image on the first device, and says how. */
#include <clshim/core.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) clshim_set_option(argv[i], argv[i + 1]);
  cl_platform_id platform = NULL;
  cl_uint count = 0;
  cl_int status = clGetPlatformIDs(1, &platform, &count);
  if (status != CL_SUCCESS) {
    printf("no platform (%d): %s\n", status, clshim_status_text());
    return 0;
  }
  char name[256] = "";
  cl_device_id device = NULL;
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
  if (clCreateImage(context, 0, &format, &description, NULL, &status) == NULL) return 1;
  const int is_native = clshim_query_support(device, "clCreateImage", NULL) == CLSHIM_SUPPORT_NATIVE;
  printf("%u platform, %s, makes an image %s\n", count, name, is_native ? "natively" : "by a fallback");
  return 0;
}
