/* Two plugins that each hold clshim must keep their own settings, even when their symbols are global. */
#include <dlfcn.h>
#include <stdio.h>

static int ask(const char* file, const char* max_version) {
  int (*support)(const char*) = NULL;
  void* plugin = dlopen(file, RTLD_NOW | RTLD_GLOBAL);
  if (plugin != NULL) *(void**)&support = dlsym(plugin, "plugin_support");
  return support != NULL ? support(max_version) : -1;
}

int main(void) {
  const int first = ask("./first.so", "1.1");
  printf("support %d and %d\n", first, ask("./second.so", "3.0"));
  return 0;
}
