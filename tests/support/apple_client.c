/* Written as for Apple's framework. Building it is the test. */
#include <OpenCL/cl_gl_ext.h>
#include <OpenCL/opencl.h>
#include <clshim/clshim.h>

int main(void) {
  const cl_context_properties sharing[] = {CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE, 0, 0};
  cl_context context = clCreateContextFromType(sharing, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
  return clCreateCommandQueue(context, clshim_pick_device(NULL, NULL), 0, NULL) == NULL;
}
