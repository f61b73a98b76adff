/* Stands in for a phone. Linked with --wrap=dlopen, it is the dynamic linker, which gives an app only the files in the
 * folder "public". Built as a library, it is liblog.so and libvndksupport.so, which can reach the folder "vendor". */
#include <dlfcn.h>
#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are given */
#ifdef AS_LINKER
void* __real_dlopen(const char* name, int flags);
#define dlopen __real_dlopen
#endif

static void* open_in(const char* folder, const char* name, int flags) {
  char path[4096];
  snprintf(path, sizeof path, "./%s/%s", folder, name);
  return dlopen(path, flags);
}

void* __wrap_dlopen(const char* name, int flags) { return open_in("public", name, flags); }

void* android_load_sphal_library(const char* name, int flags) { return open_in("vendor", name, flags); }

int __android_log_write(int priority, const char* tag, const char* text) {
  return printf("logcat %c/%s: %s", "??VDIWE"[priority], tag, text);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming) */
