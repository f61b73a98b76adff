/* For programs that were written for Apple's framework. The other headers in this folder lead here. */
#ifndef CLSHIM_APPLE_OPENCL_H
#define CLSHIM_APPLE_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif

/* The framework has OpenCL 1.2. */
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif

#include <CL/opencl.h>

#ifndef CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE
#define CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE 0x10000000
#endif

#endif
