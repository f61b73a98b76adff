#include "kit/os/posix.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "kit/base.hpp"

#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif
#ifdef __linux__
#include <sys/auxv.h>
#endif
#ifdef __FreeBSD__
#include <sys/sysctl.h>
#endif
#if !defined(__APPLE__) && !defined(__linux__)
extern "C" [[gnu::visibility("default")]] char** environ;  // the vendored file hides what it declares
#endif

namespace clshim_impl::os {

// ---- Variables ----

std::vector<std::string> environment() {
#ifdef __APPLE__
  char** const environ = *_NSGetEnviron();
#endif
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::string cache_home() {
  std::string chosen = trusted_variable("XDG_CACHE_HOME");
  if (starts_with(chosen, "/")) return chosen;
  const std::string home = trusted_variable("HOME");
  if (home.empty()) return {};
  return home + (kFamily == Family::apple ? "/Library/Caches" : "/.cache");
}

namespace {

// ---- Files ----
// By system calls: <fstream> and <filesystem> would bring most of the C++ runtime along.

int open_temporary(std::string& pattern) {
#if defined(__ANDROID_API__) && __ANDROID_API__ < 23  // it has no mkostemp
  const int descriptor = mkstemp(pattern.data());
  if (descriptor >= 0) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return descriptor;
#else
  return mkostemp(pattern.data(), O_CLOEXEC);
#endif
}

}  // namespace

FileInfo file_info(const std::string& path) {
  struct stat status {};
  FileInfo info;
  if (stat(path.c_str(), &status) != 0) {
    if (errno == EACCES) info.kind = FileKind::forbidden;
    return info;
  }
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec;
  const timespec changed = status.st_ctimespec;
#else
  const timespec modified = status.st_mtim;
  const timespec changed = status.st_ctim;
#endif
  info.kind = S_ISREG(status.st_mode)   ? FileKind::regular
              : S_ISDIR(status.st_mode) ? FileKind::folder
                                        : FileKind::special;
  info.size = static_cast<std::uint64_t>(status.st_size);
  info.modified_ns = std::int64_t{modified.tv_sec} * 1'000'000'000 + modified.tv_nsec;
  info.is_of_another_user = status.st_uid != 0 && status.st_uid != geteuid() && (status.st_mode & S_IWOTH) == 0;
  // Package managers preserve the modification time; nothing can preserve the change time.
  info.identity = std::to_string(status.st_ino) + ':' + std::to_string(info.size) + ':' +
                  std::to_string(changed.tv_sec) + '.' + std::to_string(changed.tv_nsec);
  return info;
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  if (!is_file(path)) return std::nullopt;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (fstat(file.get(), &status) != 0) return std::nullopt;
  constexpr std::uint64_t kLeastRoom = 4096;  // files under /proc claim to be empty
  const std::uint64_t room = std::min<std::uint64_t>(limit, std::max<std::uint64_t>(status.st_size, kLeastRoom));
  std::string content(static_cast<std::size_t>(room), '\0');
  std::size_t filled = 0;
  while (filled < content.size()) {
    const ssize_t count = read(file.get(), &content[filled], content.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  content.resize(filled);
  return content;
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> paths;
  const std::string prefix = folder.empty() || folder.back() == '/' ? folder : folder + '/';
  const auto close_folder = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(close_folder)> entries(opendir(folder.c_str()), close_folder);
  while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") paths.push_back(prefix + entry->d_name);
  }
  return paths;
}

void make_folders(const std::string& folder) {
  if (folder.empty() || mkdir(folder.c_str(), 0777) == 0 || errno != ENOENT) return;
  make_folders(parent_folder(folder));
  mkdir(folder.c_str(), 0777);
}

bool make_file(const std::string& path) {
  make_folders(parent_folder(path));
  return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)).get() >= 0;
}

bool write_atomically(const std::string& path, std::string_view content) {
  if (!is_within_size_limit(content.size())) return false;
  make_folders(parent_folder(path));
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(open_temporary(temporary));
  if (file.get() < 0) return false;
  if (write_all(file.get(), content) && rename_file(temporary, path)) return true;
  remove_file(temporary);
  return false;
}

void remove_file(const std::string& path) { unlink(path.c_str()); }

bool rename_file(const std::string& from, const std::string& to) { return std::rename(from.c_str(), to.c_str()) == 0; }

void touch_file(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

bool is_absolute(const std::string& path) { return path[0] == '/'; }

bool is_bare_name(const std::string& path) { return path.find('/') == std::string::npos; }

std::string parent_folder(const std::string& path) {
  return is_bare_name(path) ? "" : path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

std::string absolute_path(const std::string& path) { return is_absolute(path) ? path : real_path(".") + '/' + path; }

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> resolved(realpath(path.c_str(), nullptr), &std::free);
  return resolved ? resolved.get() : path;
}

std::string executable_path() {
  std::string path(4096, '\0');
#ifdef __APPLE__
  auto size = static_cast<std::uint32_t>(path.size());
  return _NSGetExecutablePath(path.data(), &size) == 0 ? real_path(path.c_str()) : "";
#elif defined(__FreeBSD__)
  const int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PATHNAME, -1};
  std::size_t size = path.size();
  return sysctl(name, 4, path.data(), &size, nullptr, 0) == 0 ? path.c_str() : "";
#else
#ifdef __linux__
  // Where the program was started through the dynamic linker, /proc names that.
  Dl_info program{};
  if (getauxval(AT_BASE) == 0 && dladdr(reinterpret_cast<void*>(getauxval(AT_PHDR)), &program) != 0) {
    return real_path(program.dli_fname);
  }
#endif
  const ssize_t size = readlink("/proc/self/exe", path.data(), path.size());
  return path.substr(0, size > 0 ? static_cast<std::size_t>(size) : 0);
#endif
}

// ---- Libraries ----

void add_if_present(const std::string& file, std::vector<std::string>& files) {
  if (file_info(file).kind != FileKind::missing) files.push_back(file);
}

// The format is that of glibc's sysdeps/generic/dl-cache.h.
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

#ifdef __GLIBC__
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

#endif

std::vector<std::string> namesakes(const std::string& file, [[maybe_unused]] const std::string& opener) {
#ifdef __GLIBC__
  const std::vector<std::string> folders = folders_of(loaded_library(opener.c_str()));
#else
  const auto folders = split_list(variable(kFamily == Family::apple ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH"), ':');
#endif
  std::vector<std::string> files;
  for (const std::string& folder : folders) add_if_present(concat({folder, "/", file_name(file)}), files);
  add_cached_files(file_name(file), files);
  return files;
}

#ifdef __APPLE__
std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<LoadedLibrary> libraries;
  for (std::uint32_t i = 1; const char* file = _dyld_get_image_name(i); ++i) libraries.push_back({file});
  return libraries;
}
#else
namespace {

std::string head_of(const dl_phdr_info& image) {
  for (std::size_t i = 0; i < image.dlpi_phnum; ++i) {
    const auto& segment = image.dlpi_phdr[i];
    if (segment.p_type != PT_LOAD || segment.p_offset != 0 || (segment.p_flags & PF_R) == 0) continue;
    // Whole pages are mapped, so a shorter segment can be read that far too.
    return {reinterpret_cast<const char*>(image.dlpi_addr + segment.p_vaddr), kLibraryHeadBytes};
  }
  return {};
}

void add_imports(const dl_phdr_info& image, LoadedLibrary& library) {
  const auto* const end = image.dlpi_phdr + image.dlpi_phnum;
  const auto* const segment =
      std::find_if(image.dlpi_phdr, end, [](const auto& one) { return one.p_type == PT_DYNAMIC; });
  if (segment == end) return;
  const auto* const entries = reinterpret_cast<const ElfW(Dyn)*>(image.dlpi_addr + segment->p_vaddr);
  std::uintptr_t texts = 0;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) texts = entry->d_un.d_ptr;
  }
  if (texts < image.dlpi_addr) texts += image.dlpi_addr;  // only glibc has added that already
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED) library.needs.emplace_back(reinterpret_cast<const char*>(texts + entry->d_un.d_val));
    if (entry->d_tag == DT_SONAME) library.own_name = reinterpret_cast<const char*>(texts + entry->d_un.d_val);
  }
}

struct Listing {
  std::vector<LoadedLibrary> libraries;
  bool is_past_program = false;
  bool lacks_memory = false;
};

// No exception may pass through the dynamic linker, which holds a lock meanwhile.
int add_image(dl_phdr_info* image, std::size_t /*size*/, void* to) {
  auto& listing = *static_cast<Listing*>(to);
  try {
    // The kernel's own library has a bare name, and no file.
    if (listing.is_past_program && image->dlpi_name != nullptr && !is_bare_name(image->dlpi_name)) {
      listing.libraries.push_back({image->dlpi_name, head_of(*image)});
      add_imports(*image, listing.libraries.back());
    }
  } catch (const std::bad_alloc&) {
    listing.lacks_memory = true;
  }
  listing.is_past_program = true;
  return 0;
}

}  // namespace

std::vector<LoadedLibrary> loaded_libraries() {
  Listing listing;
  dl_iterate_phdr(&add_image, &listing);
  if (listing.lacks_memory) throw std::bad_alloc();
  return std::move(listing.libraries);
}
#endif

}  // namespace clshim_impl::os
