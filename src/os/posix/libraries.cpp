#include "os/libraries.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace clshim_core::os {
namespace {

// What ldconfig recorded for `name`. The format is that of glibc's sysdeps/generic/dl-cache.h.
std::vector<std::string> cached_files(const std::string& name) {
  constexpr std::size_t kCountAt = 20;
  constexpr std::size_t kHeaderSize = 48;
  constexpr std::size_t kEntrySize = 24;
  const std::string file = read_file("/etc/ld.so.cache", std::size_t{16} << 20).value_or("");
  const std::size_t start = file.find("glibc-ld.so.cache1.1");
  if (start == std::string::npos || file.size() - start < kHeaderSize) return {};
  const std::size_t size = file.size() - start;
  const auto number = [&](std::size_t at) {
    std::uint32_t value = 0;
    std::memcpy(&value, &file[start + at], sizeof value);
    return std::size_t{value};
  };
  const auto text = [&](std::size_t at) { return number(at) < size ? &file[start + number(at)] : ""; };

  std::vector<std::string> files;
  const std::size_t count = std::min(number(kCountAt), (size - kHeaderSize) / kEntrySize);
  for (std::size_t entry = kHeaderSize; entry < kHeaderSize + count * kEntrySize; entry += kEntrySize) {
    if (name == text(entry + 4)) files.emplace_back(text(entry + 8));
  }
  return files;
}

// Run paths, then LD_LIBRARY_PATH, then the system's folders.
std::vector<std::string> search_folders() {
  std::vector<std::string> folders;
#ifdef __GLIBC__
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  if (program == nullptr || dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return folders;
  std::vector<Dl_serinfo> buffer(size.dls_size / sizeof size + 1, size);
  if (dlinfo(program, RTLD_DI_SERINFO, buffer.data()) != 0) return folders;
  const Dl_serpath* paths = buffer.front().dls_serpath;
  for (unsigned i = 0; i < size.dls_cnt; ++i) folders.emplace_back(paths[i].dls_name);
#else
  if (kFamily == Family::android) {
    folders = {sizeof(void*) == 8 ? "/vendor/lib64" : "/vendor/lib"};
  } else {
    folders = {"/usr/local/lib", "/usr/lib", "/lib"};
  }
#endif
  return folders;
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

std::vector<std::string> library_files(const std::string& name) {
  std::vector<std::string> files;
  if (is_bare_name(name)) {
    const std::vector<std::string> folders = search_folders();
    for (const std::string& folder : folders) files.push_back((folder + '/').append(name));
    // The cache comes before the system's folders, which are the absolute lib folders that end the list.
    const std::string chosen = ':' + variable("LD_LIBRARY_PATH") + ':';
    const auto last_chosen = std::find_if(folders.rbegin(), folders.rend(), [&](const std::string& folder) {
      const bool system = folder.rfind("/lib", 0) == 0 || folder.rfind("/usr/lib", 0) == 0;
      return !system || chosen.find(':' + folder + ':') != std::string::npos;
    });
    const std::vector<std::string> cached = cached_files(name);
    files.insert(files.begin() + (folders.rend() - last_chosen), cached.begin(), cached.end());
  } else {
    files.push_back(name);
  }
  const auto absent = [](const std::string& file) { return file_info(file).kind == FileKind::missing; };
  files.erase(std::remove_if(files.begin(), files.end(), absent), files.end());
  return files;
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
