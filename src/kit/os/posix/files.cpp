// By system calls: <fstream> and <filesystem> would bring most of the C++ runtime along.
#include "kit/os/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "kit/os/posix/descriptor.hpp"

namespace clshim_impl::os {
namespace {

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
  if (file_info(path).kind != FileKind::regular) return std::nullopt;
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

}  // namespace clshim_impl::os
