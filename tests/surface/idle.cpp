// A program that could call OpenCL and never does.
#ifdef WITH_CLSHIM
#include <CL/cl.h>
#endif

int main(int argc, char** /*argv*/) {
#ifdef WITH_CLSHIM
  if (argc > 1) return clUnloadCompiler();
#endif
  return argc - 1;
}
