#include "app/os/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "kit/os/posix.hpp"

#ifndef __linux__
#include <sys/sysctl.h>
#endif

namespace clshim_impl::os {
namespace {

// ---- This process and this machine ----

std::string limits_on(std::initializer_list<decltype(RLIMIT_AS)> resources) {
  std::string text;
  for (const auto resource : resources) {
    rlimit limit{};
    getrlimit(resource, &limit);
    text.append(" ").append(std::to_string(limit.rlim_cur));
  }
  return text;
}

}  // namespace

void unset_variable(const char* name) { unsetenv(name); }

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string process_birth(unsigned long process) {
  if (process == 0 || kill(static_cast<pid_t>(process), 0) != 0) return {};
  // All processes must see the same start time. Under QEMU, a process that reads its own /proc/NUMBER/stat gets
  // a different one, so we read the file of the main thread, which always comes from the kernel.
  const std::string number = std::to_string(process);
  const std::string fields = read_file("/proc/" + number + "/task/" + number + "/stat", 1024).value_or("");
  // On Linux: "NUMBER (NAME) STATE", and the time of its start 19 fields later. The name may hold anything.
  std::size_t at = fields.rfind(") ");
  if (at == std::string::npos) return "0";
  if (fields[at + 2] == 'Z') return {};
  for (int field = 0; field < 20 && at != std::string::npos; ++field) at = fields.find(' ', at + 1);
  return at != std::string::npos ? std::to_string(std::strtoull(&fields[at], nullptr, 10)) : "0";
}

void after_fork(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

std::string kernel_version() {
  utsname system{};
  uname(&system);
  return std::string(system.release).append(system.version);
}

std::string memory_limits() { return limits_on({RLIMIT_AS, RLIMIT_DATA}); }

std::string all_limits() {
  return memory_limits() + limits_on({RLIMIT_STACK, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_NPROC});
}

std::string boot_id() {
#ifdef __APPLE__
  char id[64] = {};
  std::size_t size = sizeof id - 1;
  return sysctlbyname("kern.bootsessionuuid", id, &size, nullptr, 0) == 0 ? id : "";
#elif defined(__FreeBSD__)
  timeval boot{};
  std::size_t size = sizeof boot;
  sysctlbyname("kern.boottime", &boot, &size, nullptr, 0);
  return std::to_string(boot.tv_sec);
#else
  return read_file("/proc/sys/kernel/random/boot_id", 64).value_or("");
#endif
}

bool is_short_of_space(const std::string& folder) {
  constexpr std::uint64_t kAmple = std::uint64_t{16} << 20;
  struct statvfs disk {};
  return statvfs(folder.c_str(), &disk) == 0 && std::uint64_t{disk.f_bavail} * disk.f_frsize < kAmple;
}

std::string error_text(int number) { return std::strerror(number); }

std::vector<RegistryEntry> adapter_drivers() { return {}; }
std::vector<RegistryEntry> packaged_drivers() { return {}; }
std::vector<RegistryEntry> registry_drivers() { return {}; }
std::vector<RegistryEntry> registry_layers() { return {}; }

bool has_render_node_of(unsigned vendor_id) {
  const std::vector<std::string> nodes = list_folder("/dev/dri");
  return std::any_of(nodes.begin(), nodes.end(), [&](const std::string& node) {
    return is_render_node(node) && hex_number_in("/sys/class/drm/" + file_name(node) + "/device/vendor") == vendor_id;
  });
}

// ---- Waiting ----
// By flock, which unlike fcntl's locks also tells apart two owners in one process.

struct LockedFile::Held {
  std::string path;
  KeptDescriptor file;
};

LockedFile::LockedFile(const std::string& path, std::chrono::milliseconds patience, CallOff call_off) {
  auto held = std::make_unique<Held>();
  held->path = path;
  make_folders(parent_folder(path));
  held->file.reset(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  constexpr std::chrono::milliseconds kPause{2};
  for (; flock(held->file.get(), LOCK_EX | LOCK_NB) != 0; patience -= kPause) {
    // A file system without locks fails with another code.
    if (errno != EWOULDBLOCK || patience.count() <= 0 || call_off.has_come()) return;
    poll(nullptr, 0, kPause.count());
  }
  held_ = std::move(held);
}

LockedFile::~LockedFile() {
  if (!held_) return;
  remove_file(held_->path);
  flock(held_->file.get(), LOCK_UN);  // closing would not do, if a child of the host has the descriptor too
}

}  // namespace clshim_impl::os
