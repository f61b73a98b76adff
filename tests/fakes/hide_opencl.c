/* With LD_AUDIT naming this library, the dynamic linker finds no libOpenCL, as on a machine without one. */
#include <stdint.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

const char* la_objsearch(const char* name, const uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  (void)flag;
  return strstr(name, "libOpenCL") != NULL ? "/no-opencl-on-this-machine/libOpenCL.so" : name;
}
