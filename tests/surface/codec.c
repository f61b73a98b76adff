/* A static library that calls only through clshim's table. */
#ifdef WITH_KIT
#include <clshim/kit.h>
#else
#include <clshim/core.h>
#endif

cl_uint codec_platforms(void) {
  cl_uint count = 0;
  clshim_get_symbols()->clGetPlatformIDs(0, NULL, &count);
#ifdef WITH_KIT
  cl_int status = CL_SUCCESS;
  clshim_build_cached(NULL, NULL, "", NULL, NULL, 0, NULL, &status);
  if (clshim_pick_device(NULL, NULL) == NULL || status != CL_INVALID_DEVICE) return 99;
#endif
  return count;
}
