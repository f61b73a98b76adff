/* The parts of a process in which OpenCL is called from destructors.
 * HOLDER is a library that holds clshim, CLIENT one that uses the holder, and HOST the program. */
#include <clshim/core.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

void start(void);
void use(const char* who);

#ifdef HOLDER
static clshim_symbols copy;
static cl_context context;

void start(void) {
  copy = *clshim_get_symbols();
  context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
}

void use(const char* who) { printf("%s %d %d, ", who, clRetainContext(context), copy.clRetainContext(context)); }

__attribute__((constructor)) static void start_early(void) {
  if (getenv("EARLY") != NULL) start();
}

__attribute__((destructor)) static void end(void) { use("holder"); }
#endif

#ifdef CLIENT
__attribute__((destructor)) static void end(void) { use("client"); }
#endif

#ifdef HOST
static void* leave(void* unused) {
  (void)unused;
  exit(0);
}

int main(void) {
  pthread_t thread;
  if (getenv("EARLY") == NULL) start();
  if (dlopen("./client.so", RTLD_NOW) == NULL) return 1;
  if (getenv("EXIT_ON_THREAD") != NULL && pthread_create(&thread, NULL, leave, NULL) == 0) pthread_join(thread, NULL);
  return 0;
}
#endif
