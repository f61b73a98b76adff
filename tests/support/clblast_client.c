/* Makes its objects through clshim and lets CLBlast, which links the real libOpenCL, work on them. */
#define CL_TARGET_OPENCL_VERSION 300
#include <clblast_c.h>
#include <stdio.h>

int main(void) {
  float values[] = {1, 2, 3, 4};
  cl_device_id device = NULL;
  cl_event done = NULL;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  if (CLBlastSscal(4, 3, buffer, 0, 1, &queue, &done) != CLBlastSuccess || clWaitForEvents(1, &done) != CL_SUCCESS) {
    return 1;
  }
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
  return CLBlastClearCache();
}
