/* Fails each of clshim's allocations in turn, in a child each, up to its exit. Link with --wrap=malloc. */
#include <clshim/clshim.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void* __real_malloc(size_t size);

static long* allocations; /* shared with the child */
static long failing;
static pid_t counted_process;

void* __wrap_malloc(size_t size) {
  return counted_process != 0 && getpid() == counted_process && ++*allocations == failing ? NULL : __real_malloc(size);
}

static int open_descriptors(void) {
  int count = 0;
  for (int descriptor = 0; descriptor < 256; ++descriptor) count += fcntl(descriptor, F_GETFD) >= 0;
  return count;
}

/* Whether a fallback ran. Any call may fail, but none may end the process. */
static int use_opencl(void) {
  cl_device_id device = NULL;
  const int pattern = 0;
  clshim_set_option("max_version", "1.1");
  clshim_get_status();
  if (clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) return 0;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
#ifdef WITH_KIT
  clshim_pick_device("cpu", NULL);
  clshim_build_cached(context, device, "source", "", NULL, 0, NULL, NULL);
#endif
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  return clEnqueueFillBuffer(queue, buffer, &pattern, sizeof pattern, 0, 64, 0, NULL, NULL) == CL_SUCCESS;
}

enum { kWorked, kFailedCleanly, kLeaked };

static void be_child(const char* caches) {
  char cache[4096];
  snprintf(cache, sizeof cache, "%s/%ld", caches, failing); /* an empty one, so that every child takes the same way */
  setenv("XDG_CACHE_HOME", cache, 1);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  alarm(600); /* only to end a child that is stuck */
  const int before = open_descriptors();
  counted_process = getpid();
  const int has_worked = use_opencl();
  exit(open_descriptors() > before ? kLeaked : has_worked ? kWorked : kFailedCleanly);
}

int main(int argc, char** argv) {
  int status = 0;
  int faults = 0;
  allocations = mmap(NULL, sizeof *allocations, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  do {
    *allocations = 0;
    ++failing;
    fflush(stdout);
    if (fork() == 0) be_child(argv[argc - 1]);
    wait(&status);
    if (WIFEXITED(status) && WEXITSTATUS(status) < kLeaked) continue;
    printf("allocation %ld %s\n", failing, WIFEXITED(status) ? "leaks a descriptor" : "ends the program");
    ++faults;
  } while (*allocations >= failing);
  printf("%ld allocations, %d faults\n", failing - 1, faults);
  /* No allocation failed in the last child, so that one must have worked. */
  return faults == 0 && failing > 20 && status == kWorked ? EXIT_SUCCESS : EXIT_FAILURE;
}
