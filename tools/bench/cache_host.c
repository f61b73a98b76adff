/* cache_host plain|clshim PROGRAMS LIBRARY...: opens the libraries, builds the programs through a cache, and prints how
 * many it compiled. The plain cache keeps each binary in a file of the current folder, and checks nothing. */
#include <clshim/kit.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_context context;
static cl_device_id device;

static cl_program build_plainly(const char* name, const char* source, cl_bool* hit) {
  static unsigned char binary[1 << 22];
  unsigned char* bytes = binary;
  FILE* file = fopen(name, "rb");
  size_t size = file != NULL ? fread(binary, 1, sizeof binary, file) : 0;
  *hit = file != NULL;
  cl_program program =
      *hit ? clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char**)&bytes, NULL, NULL)
           : clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) exit(EXIT_FAILURE);
  if (file == NULL) {
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    file = fopen(name, "wb");
    if (file == NULL || size > sizeof binary) exit(EXIT_FAILURE);
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL);
    fwrite(binary, 1, size, file);
  }
  fclose(file);
  return program;
}

int main(int count, char** words) {
  if (count < 3) return EXIT_FAILURE;
  for (int i = 3; i < count; ++i) {
    if (dlopen(words[i], RTLD_NOW) == NULL) return EXIT_FAILURE;
  }
  device = clshim_pick_device(NULL, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  int compiled = 0;
  for (long left = strtol(words[2], NULL, 10); left > 0; --left) {
    char name[32];
    char source[128];
    snprintf(name, sizeof name, "%ld.bin", left);
    snprintf(source, sizeof source, "kernel void scale(global float* p) { p[get_global_id(0)] *= %ld; }", left);
    cl_bool hit = CL_FALSE;
    cl_program program = strcmp(words[1], "plain") == 0
                             ? build_plainly(name, source, &hit)
                             : clshim_build_cached(context, device, source, "", NULL, 0, &hit, NULL);
    if (program == NULL) return EXIT_FAILURE;
    compiled += hit == CL_FALSE;
  }
  printf("%d\n", compiled);
  return EXIT_SUCCESS;
}
