/* A program that could call OpenCL and never does. */
#define CL_TARGET_OPENCL_VERSION 100
#include <CL/cl.h>

int main(int argc, char** argv) {
  (void)argv;
#ifdef WITH_CLSHIM
  if (argc > 1) return clUnloadCompiler();
#endif
  return argc - 1;
}
