#include "os/libraries.hpp"

#include <dlfcn.h>

#include <climits>
#include <cstring>

#ifdef __ELF__
#include <link.h>
#else
#include <mach-o/dyld.h>
#endif

namespace clshim_core::os {
namespace {

// Null if clshim is part of the program itself.
const char* own_file() noexcept {
  const void* in_program = nullptr;
#ifdef __ELF__
  const auto take_first = [](dl_phdr_info* image, std::size_t /*size*/, void* result) {
    *static_cast<const void**>(result) = image->dlpi_phdr;
    return 1;
  };
  dl_iterate_phdr(take_first, &in_program);
#else
  in_program = _dyld_get_image_header(0);
#endif
  Dl_info program{};
  Dl_info own{};
  dladdr(in_program, &program);
  dladdr(reinterpret_cast<void*>(&own_file), &own);
  return own.dli_fbase != program.dli_fbase ? own.dli_fname : nullptr;
}

}  // namespace

void* open_library(const std::string& name, std::string& error) {
  // A file that seems absent is still tried: macOS keeps libraries in a cache.
  if (would_block(name)) {
    error = name + ": not a regular file";
    return nullptr;
  }
  void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    const char* message = dlerror();
    error = message != nullptr ? message : "dlopen failed";
  }
  return library;
}

void* library_symbol(void* library, const char* name) { return dlsym(library, name); }

bool is_fully_static() {
#ifdef __ELF__
  const auto has_interpreter = [](dl_phdr_info* image, std::size_t /*size*/, void* /*unused*/) {
    for (std::size_t i = 0; i < image->dlpi_phnum; ++i) {
      if (image->dlpi_phdr[i].p_type == PT_INTERP) return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(has_interpreter, nullptr) == 0;
#else
  return false;
#endif
}

void make_global(const std::string& name) { dlopen(name.c_str(), RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD); }

std::vector<std::string> preloaded_libraries() {
  const std::string list = trusted_variable(kFamily == Family::apple ? "DYLD_INSERT_LIBRARIES" : "LD_PRELOAD") + ':' +
                           read_file("/etc/ld.so.preload", 4096).value_or("") + ':';
  std::vector<std::string> names;
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = list.find_first_of(": \t\n", start);
    if (end > start) names.push_back(list.substr(start, end - start));
  }
  return names;
}

void* loaded_library(const std::string& name) { return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD); }

void* global_symbol(const char* name) { return dlsym(RTLD_DEFAULT, name); }

std::string image_path(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

std::string own_shared_object() {
  const char* const file = own_file();
  if (file == nullptr) return {};
#ifdef __GLIBC__
  // A relative name started from the folder that was current when the object was loaded.
  std::string folder(PATH_MAX, '\0');
  if (file[0] != '/' && dlinfo(loaded_library(file), RTLD_DI_ORIGIN, folder.data()) == 0) {
    return folder.c_str() + ('/' + file_name(file));
  }
#endif
  return file;
}

// The reference that this takes is never given back.
void pin_own_shared_object() noexcept {
  if (const char* file = own_file()) dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
}

std::string missing_dependency(const std::string& file, const std::string& error) {
  // glibc starts with the name that it could not find, in any language; the others quote it after a fixed phrase.
  for (const char* phrase : {"Library not loaded: ", "library \"", "Error loading shared library "}) {
    const std::size_t found = error.find(phrase);
    if (found == std::string::npos) continue;
    const std::size_t start = found + std::strlen(phrase);
    std::string name = error.substr(start, error.find_first_of("\":\n", start) - start);
    return file.find(name) == std::string::npos ? name : "";
  }
  std::string name = error.substr(0, error.find(": "));
  const bool is_other_library = name.find(".so") != std::string::npos && file.find(name) == std::string::npos;
  return is_other_library && locate_library(name).empty() ? name : "";
}

}  // namespace clshim_core::os
