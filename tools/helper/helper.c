/* The whole of clshim-helper. Link it with clshim. It compiles as C and as C++. */
#include <clshim/clshim.h>
#include <stdio.h>

int main(void) {
  clshim_run_helper_with_destructors();
  fputs("clshim-helper tries OpenCL drivers for applications, which start it themselves. Run clshim-probe instead.\n",
        stderr);
  return 2;
}
