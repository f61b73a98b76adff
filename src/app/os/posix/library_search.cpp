#include "app/os/posix/library_search.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "app/os/libraries.hpp"

#ifdef __linux__
#include <link.h>
#endif
#ifdef __GLIBC__
#include <gnu/lib-names.h>
#include <gnu/libc-version.h>
#endif

namespace clshim_impl::os {
namespace {

void add_if_present(const std::string& file, std::vector<std::string>& files) {
  if (file_info(file).kind != FileKind::missing) files.push_back(file);
}

// What ldconfig recorded for `name`. The format is that of glibc's sysdeps/generic/dl-cache.h.
void add_cached_files(const std::string& name, std::vector<std::string>& files) {
  constexpr std::size_t kCountAt = 20;
  constexpr std::size_t kHeaderSize = 48;
  constexpr std::size_t kEntrySize = 24;
  const std::string file = read_file("/etc/ld.so.cache", std::size_t{16} << 20).value_or("");
  const std::size_t start = file.find("glibc-ld.so.cache1.1");
  if (start == std::string::npos || file.size() - start < kHeaderSize) return;
  const std::size_t size = file.size() - start;
  const auto number = [&](std::size_t at) {
    std::uint32_t value = 0;
    std::memcpy(&value, &file[start + at], sizeof value);
    return std::size_t{value};
  };
  const auto text = [&](std::size_t at) { return number(at) < size ? &file[start + number(at)] : ""; };

  const std::size_t count = std::min(number(kCountAt), (size - kHeaderSize) / kEntrySize);
  for (std::size_t entry = kHeaderSize; entry < kHeaderSize + count * kEntrySize; entry += kEntrySize) {
    if (name == text(entry + 4)) add_if_present(text(entry + 8), files);
  }
}

// Such as /lib64 and /usr/lib/x86_64-linux-gnu, but not /usr/lib/darktable.
bool is_system_folder(const std::string& folder) {
  const std::size_t last = folder.rfind('/');
  const bool is_in_lib = folder.rfind("/lib", 0) == 0 || folder.rfind("/usr/lib", 0) == 0;
  return is_in_lib && (folder.compare(last, 4, "/lib") == 0 || folder.find("-linux-", last) != std::string::npos);
}

#ifdef __GLIBC__
// For an image that is open: run paths, the library path and the system's folders, in their order.
std::vector<std::string> folders_of(void* image) {
  std::vector<std::string> folders;
  Dl_serinfo size{};
  if (image == nullptr || dlinfo(image, RTLD_DI_SERINFOSIZE, &size) != 0) return folders;
  std::vector<Dl_serinfo> buffer(size.dls_size / sizeof size + 1, size);
  if (dlinfo(image, RTLD_DI_SERINFO, buffer.data()) != 0) return folders;
  const Dl_serpath* paths = buffer.front().dls_serpath;
  for (unsigned i = 0; i < size.dls_cnt; ++i) folders.push_back(paths[i].dls_name);
  return folders;
}

}  // namespace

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

}  // namespace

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

std::size_t count_chosen(const std::vector<std::string>& folders) {
  constexpr std::size_t kMostOfSystem = 4;  // any more are the user's choice
  std::size_t count = folders.size();
  while (count > 0 && folders.size() - count < kMostOfSystem && is_system_folder(folders[count - 1])) --count;
  return count;
}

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

std::vector<std::string> library_files(const std::string& name) {
  std::vector<std::string> files;
  add_files(name, false, files);
  return files;
}

}  // namespace clshim_impl::os
