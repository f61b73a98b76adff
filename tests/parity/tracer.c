/* A tracer for LD_PRELOAD. It defines one function, and passes the call on to the next definition. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

cl_int clFlush(cl_command_queue queue) {
  cl_int (*next)(cl_command_queue) = NULL;
  *(void**)&next = dlsym(RTLD_NEXT, "clFlush");
  printf("traced ");
  return next != NULL ? next(queue) : CL_INVALID_OPERATION;
}
