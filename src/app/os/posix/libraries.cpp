#include "app/os/libraries.hpp"

#include <dlfcn.h>

#include <climits>
#include <cstring>

namespace clshim_impl::os {

void* open_driver(const std::string& name, std::string& error) {
  core::Text message;
  void* const library = open_library(name.c_str(), message);
  error = message;
  return library;
}

std::vector<std::string> driver_files(const std::string& name) { return library_files(name); }

std::string own_shared_object() {
  if (!is_in_shared_object()) return {};
  std::string file(file_holding(reinterpret_cast<void*>(&own_shared_object)));
#ifdef __GLIBC__
  // A relative name started from the folder that was current when the object was loaded.
  std::vector<char> folder(PATH_MAX);
  if (file[0] != '/' && dlinfo(loaded_library(file.c_str()), RTLD_DI_ORIGIN, folder.data()) == 0) {
    return folder.data() + ('/' + file_name(file));
  }
#endif
  return file;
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

}  // namespace clshim_impl::os
