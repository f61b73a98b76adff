// plugin_host PLUGIN FUNCTION: calls the plugin's function, unloads the plugin, and says whether that has worked.
// It first opens the library that TEST_HOST_LIBRARY names, if any, as another plugin might have.
#include <cstdio>
#include <cstdlib>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace {

#ifdef _WIN32
HMODULE load(const char* file) { return LoadLibraryA(file); }
void* find(HMODULE plugin, const char* name) { return reinterpret_cast<void*>(GetProcAddress(plugin, name)); }
bool unload(HMODULE plugin, const char* file) { return FreeLibrary(plugin) != 0 && GetModuleHandleA(file) == nullptr; }
#else
void* load(const char* file) { return dlopen(file, RTLD_NOW); }
void* find(void* plugin, const char* name) { return dlsym(plugin, name); }
bool unload(void* plugin, const char* file) {
  return dlclose(plugin) == 0 && dlopen(file, RTLD_NOW | RTLD_NOLOAD) == nullptr;
}
#endif

}  // namespace

int main(int argc, char** argv) {
  if (const char* library = std::getenv("TEST_HOST_LIBRARY")) load(library);
  auto* const plugin = argc == 3 ? load(argv[1]) : nullptr;
  void* const function = plugin != nullptr ? find(plugin, argv[2]) : nullptr;
  if (function == nullptr) return EXIT_FAILURE;
  reinterpret_cast<void (*)()>(function)();
  std::fputs(unload(plugin, argv[1]) ? "unloaded" : "stays", stdout);
  std::fflush(stdout);
  return EXIT_SUCCESS;
}
