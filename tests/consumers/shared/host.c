#include <clshim/clshim.h>
#include <stdio.h>

unsigned platforms_of_neighbour(void);

int main(void) {
  cl_uint count = 0;
  clshim_set_option("disable", "1");
  clGetPlatformIDs(0, NULL, &count);
  printf("ours %u, the neighbour's %u\n", count, platforms_of_neighbour());
  return 0;
}
