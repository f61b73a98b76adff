#include "app/os/libraries.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "app/os/posix/library_search.hpp"

#ifdef __linux__
#include <sys/xattr.h>
#endif

namespace clshim_impl::os {
namespace {

// With one, the group's permissions are the most that any user or group in the list may have.
bool has_access_list([[maybe_unused]] const std::string& path) {
#ifdef __linux__
  return lgetxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
#elif defined(_PC_ACL_EXTENDED)
  return pathconf(path.c_str(), _PC_ACL_EXTENDED) > 0;
#else
  return false;
#endif
}

// `system` is /, whose owner is how root appears in a user namespace.
bool is_beyond_other_users(const std::string& path, const struct stat& status, const struct stat& system) {
  const bool has_trusted_owner = status.st_uid == 0 || status.st_uid == system.st_uid || status.st_uid == geteuid();
  const bool has_trusted_group = status.st_gid == 0 || status.st_gid == system.st_gid;
  const bool can_others_write = (status.st_mode & S_IWOTH) != 0 ||
                                ((status.st_mode & S_IWGRP) != 0 && (!has_trusted_group || has_access_list(path)));
  // A link's own permissions mean nothing. In a sticky folder such as /tmp, nobody can replace what is not theirs.
  const bool is_writing_harmless =
      S_ISLNK(status.st_mode) || (S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX) != 0);
  return has_trusted_owner && (!can_others_write || is_writing_harmless);
}

std::string target_of(const std::string& link) {
  std::string target(PATH_MAX, '\0');
  target.resize(static_cast<std::size_t>(std::max<ssize_t>(readlink(link.c_str(), target.data(), target.size()), 0)));
  return is_absolute(target) ? target : real_path(parent_folder(link)) + '/' + target;
}

// Checks the file, every folder above it, and the same for wherever a link among those leads.
bool is_whole_path_safe(std::string path, const struct stat& system) {
  for (; path.size() > 1; path = parent_folder(path)) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0 || !is_beyond_other_users(path, status, system)) return false;
    if (S_ISLNK(status.st_mode) && !is_whole_path_safe(target_of(path), system)) return false;
  }
  return true;
}

}  // namespace

bool is_safe_from_other_users(const std::string& file) {
  struct stat system {};
  const bool has_no_circle_of_links = file_info(file).kind != FileKind::missing;
  return has_no_circle_of_links && stat("/", &system) == 0 && is_whole_path_safe(absolute_path(file), system);
}

bool is_searched(const std::string& folder) {
  const std::vector<std::string> searched = library_path();
  return std::any_of(searched.begin(), searched.end(),
                     [&](const std::string& one) { return real_path(one) == folder; });
}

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
