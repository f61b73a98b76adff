#include <clshim/clshim.h>

#include <cstdio>

int main() {
  clshim_run_helper();
  std::fputs(
      "clshim-helper tries OpenCL drivers for applications, which start it themselves. Run clshim-probe instead.\n",
      stderr);
  return 2;
}
