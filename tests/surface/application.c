/* It calls OpenCL itself, and through codec.c. */
#include <CL/cl.h>
#include <stdio.h>

cl_uint codec_platforms(void);

int main(void) {
  cl_uint count = 0;
  clGetPlatformIDs(0, NULL, &count);
  printf("application %u, codec %u\n", count, codec_platforms());
  return 0;
}
