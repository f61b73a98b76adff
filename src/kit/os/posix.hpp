#pragma once

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

#include "kit/os.hpp"

namespace clshim_impl::os {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }
  void reset(int descriptor = -1) {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = descriptor;
  }
  int get() const { return descriptor_; }

 private:
  int descriptor_ = -1;
};

// For one that is kept while we wait. Meanwhile the host may close all descriptors, as daemons do, and get the same
// number for a file of its own. From then on this is -1, and that file is left alone.
class KeptDescriptor {
 public:
  KeptDescriptor() = default;
  KeptDescriptor(const KeptDescriptor&) = delete;
  KeptDescriptor& operator=(const KeptDescriptor&) = delete;
  ~KeptDescriptor() { reset(); }
  void reset(int descriptor = -1) {
    if (get() >= 0) close(descriptor_);
    descriptor_ = descriptor;
    if (descriptor >= 0) fstat(descriptor, &original_);
  }
  int get() const {
    struct stat now {};
    const bool is_same = descriptor_ >= 0 && fstat(descriptor_, &now) == 0 && now.st_dev == original_.st_dev &&
                         now.st_ino == original_.st_ino;
    return is_same ? descriptor_ : -1;
  }

 private:
  int descriptor_ = -1;
  struct stat original_ {};
};

// A write beyond the limit would end the process with SIGXFSZ.
inline bool is_within_size_limit(std::size_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(size) <= limit.rlim_cur;
}

inline bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void add_if_present(const std::string& file, std::vector<std::string>& files);
// Those that ldconfig has recorded for `name`.
void add_cached_files(const std::string& name, std::vector<std::string>& files);
#ifdef __GLIBC__
// Where an image that is open looks for libraries: run paths, the library path and the system's folders, in their
// order.
std::vector<std::string> folders_of(void* image);
#endif

// For the files of /sys.
inline unsigned hex_number_in(const std::string& file) {
  constexpr std::size_t kMostBytes = 32;
  return static_cast<unsigned>(std::strtoul(read_file(file, kMostBytes).value_or("").c_str(), nullptr, 16));
}

inline bool is_render_node(const std::string& path) { return file_name(path).rfind("renderD", 0) == 0; }

}  // namespace clshim_impl::os
