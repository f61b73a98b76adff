/* The program whose size is measured. */
#include <CL/cl.h>
#include <stdio.h>

int main(void) {
  cl_uint count = 0;
  clGetPlatformIDs(0, NULL, &count);
  return printf("%u\n", count) < 0;
}
