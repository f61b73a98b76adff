/* An ordinary OpenCL program: it inverts an image on the first device and checks every pixel. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 16, HEIGHT = 8, BYTES = WIDTH * HEIGHT * 4 };

static const char* source =
    "__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;\n"
    "__kernel void invert(__read_only image2d_t from, __write_only image2d_t to) {\n"
    "  const int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "  write_imageui(to, at, (uint4)(255) - read_imageui(from, nearest, at));\n"
    "}\n";

static void check(cl_int status, const char* step) {
  if (status == CL_SUCCESS) return;
  printf("%s failed with %d\n", step, status);
  exit(EXIT_FAILURE);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, void* pixels) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(context, flags, &format, &description, pixels, &status);
  check(status, "clCreateImage");
  return image;
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_uint count = 0;
  cl_int status = clGetPlatformIDs(1, &platform, &count);
  if (status != CL_SUCCESS || count == 0) {
    printf("no OpenCL platform (%d)\n", status);
    return EXIT_SUCCESS;
  }
  char name[256] = "";
  cl_device_id device = NULL;
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL), "clGetPlatformInfo");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "clCreateCommandQueueWithProperties");

  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status, "clCreateProgramWithSource");
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "invert", &status);
  check(status, "clCreateKernel");

  unsigned char before[BYTES];
  unsigned char after[BYTES];
  for (int i = 0; i < BYTES; ++i) before[i] = (unsigned char)(i * 7);
  cl_mem from = create_image(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, before);
  cl_mem to = create_image(context, CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY, NULL);
  const size_t origin[] = {0, 0, 0};
  const size_t region[] = {WIDTH, HEIGHT, 1};
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &from), "clSetKernelArg");
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &to), "clSetKernelArg");
  check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, region, NULL, 0, NULL, NULL), "clEnqueueNDRangeKernel");
  check(clEnqueueReadImage(queue, to, CL_TRUE, origin, region, 0, 0, after, 0, NULL, NULL), "clEnqueueReadImage");
  for (int i = 0; i < BYTES; ++i) {
    check(after[i] == 255 - before[i] ? CL_SUCCESS : CL_INVALID_VALUE, "comparing pixels");
  }
  printf("%d pixels correct on %s\n", WIDTH * HEIGHT, name);

  clReleaseMemObject(to);
  clReleaseMemObject(from);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return EXIT_SUCCESS;
}
