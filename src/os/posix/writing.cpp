// Making and removing files, which the core never does.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "os/files.hpp"
#include "os/posix/descriptor.hpp"

namespace clshim_core::os {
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

}  // namespace clshim_core::os
