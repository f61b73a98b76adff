// Lets a helper find the libraries that this process would.
#include <dlfcn.h>

#include "app/os/libraries.hpp"
#include "app/os/posix/library_search.hpp"

#ifdef __linux__
#include <link.h>
#endif

namespace clshim_impl::os {

std::string name_for_helper(const std::string& name, std::vector<std::string>& files) {
  std::string given = name;
#if defined(__linux__) && !defined(__ANDROID__)
  // A library of this name that is in the process already wins over any search.
  link_map* loaded = nullptr;
  void* const library = is_bare_name(name) ? loaded_library(name.c_str()) : nullptr;
  if (library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0) given = loaded->l_name;
#endif
  add_files(given, true, files);
  return given;
}

std::string search_path_for_helper(const std::vector<std::string>& files) {
  const std::vector<std::string> folders = own_folders();
  const std::vector<std::string> common = common_folders();
  std::string path;
  for (std::size_t i = 0; i < count_chosen(folders); ++i) {
    bool is_needed = false;
    for (const std::string& folder : common) is_needed = is_needed || folder == folders[i];
    for (const std::string& file : files) is_needed = is_needed || file.rfind(folders[i] + '/', 0) == 0;
    if (is_needed) path.append(path.empty() ? "" : ":").append(folders[i]);
  }
  return path;
}

}  // namespace clshim_impl::os
