// Where the dynamic linker finds libraries, without loading them.
#include "app/os/libraries.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "kit/base.hpp"
#include "kit/os/posix.hpp"

#ifdef __ELF__
#include <link.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif
#ifdef __GLIBC__
#include <gnu/lib-names.h>
#include <gnu/libc-version.h>
#endif

namespace clshim_impl::os {
namespace {

// ---- The search ----
// Where the dynamic linker looks for a bare name:
//   own_folders     for our own calls of dlopen: run paths, the library path and the system's folders, in their order
//   library_path    those that also serve the libraries that a driver needs
//   common_folders  those of them that another program can use

// Such as /lib64 and /usr/lib/x86_64-linux-gnu, but not /usr/lib/darktable.
bool is_system_folder(const std::string& folder) {
  const std::size_t last = folder.rfind('/');
  const bool is_in_lib = folder.rfind("/lib", 0) == 0 || folder.rfind("/usr/lib", 0) == 0;
  return is_in_lib && (folder.compare(last, 4, "/lib") == 0 || folder.find("-linux-", last) != std::string::npos);
}

#ifdef __GLIBC__
std::vector<std::string> own_folders() {
  Dl_info ignored{};
  void* image = nullptr;
  dladdr1("any text of ours", &ignored, &image, RTLD_DL_LINKMAP);
  return folders_of(image);
}

// A RUNPATH applies only to the image that has it, so we take the folders that apply to the C library.
std::vector<std::string> library_path() { return folders_of(loaded_library(LIBC_SO)); }

// The C library's own folder is left out, since a bundle's copy of it works only with the bundle's dynamic linker.
std::vector<std::string> common_folders() {
  std::vector<std::string> folders = library_path();
  std::replace(folders.begin(), folders.end(), parent_folder(file_holding(gnu_get_libc_version()).c_str()),
               std::string());
  return folders;
}
#else
void add_folders(std::string_view list, std::vector<std::string>& folders) {
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(':', start), list.size());
    std::string& folder = folders.emplace_back(list.substr(start, end - start));
    for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.rfind(origin, 0) == 0) folder.replace(0, origin.size(), parent_folder(executable_path()));
    }
  }
}

// musl searches the program's run path, whoever calls dlopen, and for dependencies too.
std::string_view run_path_of_program() {
#if defined(__linux__) && !defined(__ANDROID__)
  link_map* program = nullptr;
  if (dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, &program) != 0 || program->l_ld == nullptr) return {};
  std::uintptr_t texts = 0;
  std::uintptr_t path = 0;
  for (const ElfW(Dyn)* entry = program->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) texts = program->l_addr + entry->d_un.d_ptr;
    if (entry->d_tag == DT_RUNPATH || entry->d_tag == DT_RPATH) path = entry->d_un.d_val;
  }
  if (path != 0) return reinterpret_cast<const char*>(texts + path);
#endif
  return {};
}

std::vector<std::string> own_folders() {
  std::vector<std::string> folders;
  add_folders(trusted_variable("LD_LIBRARY_PATH"), folders);
  add_folders(run_path_of_program(), folders);
  add_folders(kFamily != Family::android ? "/lib:/usr/local/lib:/usr/lib"
              : sizeof(void*) == 8       ? "/vendor/lib64"
                                         : "/vendor/lib",
              folders);
  return folders;
}

std::vector<std::string> common_folders() { return own_folders(); }

std::vector<std::string> library_path() { return own_folders(); }
#endif

// How many of the folders come before the cache and the system's own.
std::size_t count_chosen(const std::vector<std::string>& folders) {
  constexpr std::size_t kMostOfSystem = 4;  // any more are the user's choice
  std::size_t count = folders.size();
  while (count > 0 && folders.size() - count < kMostOfSystem && is_system_folder(folders[count - 1])) --count;
  return count;
}

// Appends the files that `name` could open. The variants are those for particular processors.
void add_files(const std::string& name, bool with_variants, std::vector<std::string>& files) {
  if (!is_bare_name(name)) return add_if_present(name, files);
  const std::vector<std::string> folders = own_folders();
  const std::size_t chosen = count_chosen(folders);
  const std::string slash_name = '/' + name;
  for (std::size_t i = 0; i < folders.size(); ++i) {
    if (i == chosen) add_cached_files(name, files);
    add_if_present(folders[i] + slash_name, files);
    if (!with_variants) continue;
    for (const std::string& variant : list_folder(folders[i] + "/glibc-hwcaps")) {
      add_if_present(variant + slash_name, files);
    }
  }
}

}  // namespace

std::vector<std::string> library_files(const std::string& name) {
  std::vector<std::string> files;
  add_files(name, false, files);
  return files;
}

// ---- Files of libraries ----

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

// ---- For a helper ----
// Lets a helper find the libraries that this process would.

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

// ---- What a library needs ----
// Reads the dynamic section of an ELF file of this process's own kind.

#ifdef __ELF__
namespace {

// All zeros if it does not lie within the bytes.
template <class Struct>
Struct struct_at(std::string_view bytes, std::uint64_t offset) {
  Struct value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset) {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  }
  return value;
}

std::string text_at(std::string_view bytes, std::uint64_t offset) {
  constexpr std::size_t kMostBytes = 4096;
  const std::string_view rest = offset < bytes.size() ? bytes.substr(static_cast<std::size_t>(offset), kMostBytes) : "";
  return std::string(rest.substr(0, rest.find('\0')));
}

}  // namespace

Needs parse_needs(std::string_view bytes) {
  constexpr std::size_t kMostEntries = 1024;
  if (!starts_with(bytes, ELFMAG)) return {};
  const auto header = struct_at<ElfW(Ehdr)>(bytes, 0);
  std::vector<ElfW(Phdr)> segments;
  std::vector<ElfW(Dyn)> entries;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = struct_at<ElfW(Phdr)>(bytes, header.e_phoff + i * sizeof(ElfW(Phdr)));
    if (segment.p_type == PT_LOAD) segments.push_back(segment);
    while (segment.p_type == PT_DYNAMIC && entries.size() < kMostEntries &&
           (entries.empty() || entries.back().d_tag != DT_NULL)) {
      entries.push_back(struct_at<ElfW(Dyn)>(bytes, segment.p_offset + entries.size() * sizeof(ElfW(Dyn))));
    }
  }

  std::uint64_t texts = bytes.size();
  for (const auto& entry : entries) {
    for (const auto& segment : segments) {
      const std::uint64_t within = entry.d_un.d_ptr - segment.p_vaddr;
      if (entry.d_tag == DT_STRTAB && within < segment.p_filesz) texts = segment.p_offset + within;
    }
  }
  Needs needs;
  for (const auto& entry : entries) {
    if (entry.d_tag == DT_NEEDED) needs.libraries.push_back(text_at(bytes, texts + entry.d_un.d_val));
    if (entry.d_tag == DT_RUNPATH || (entry.d_tag == DT_RPATH && needs.run_path.empty())) {
      needs.run_path = split_list(text_at(bytes, texts + entry.d_un.d_val), ':');
      needs.hands_run_path_down = entry.d_tag == DT_RPATH;
    }
  }
  return needs;
}
#else
Needs parse_needs(std::string_view /*bytes*/) { return {}; }
#endif

// The file is mapped, since it may have hundreds of megabytes of which little is read.
Needs needs_of(const std::string& file) {
  const FileInfo info = file_info(file);
  if (info.kind != FileKind::regular) return {};
  const auto size = static_cast<std::size_t>(info.size);
  void* const start =
      mmap(nullptr, size, PROT_READ, MAP_PRIVATE, Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC)).get(), 0);
  if (start == MAP_FAILED) return {};
  const auto unmap = [size](void* mapping) { munmap(mapping, size); };
  const std::unique_ptr<void, decltype(unmap)> mapping(start, unmap);
  Needs needs = parse_needs({static_cast<const char*>(start), size});
  for (std::string& folder : needs.run_path) {
    for (const char* origin : {"$ORIGIN", "${ORIGIN}"}) folder = replace_all(folder, origin, parent_folder(file));
  }
  return needs;
}

}  // namespace clshim_impl::os
