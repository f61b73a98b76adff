// The facts about this machine that only extras need.
#include <pthread.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "os/files.hpp"
#include "os/system.hpp"

#ifndef __linux__
#include <sys/sysctl.h>
#endif

namespace clshim_core::os {
namespace {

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

std::string boot_and_limits() {
#ifdef __APPLE__
  char id[64] = {};
  std::size_t size = sizeof id - 1;
  std::string text = sysctlbyname("kern.bootsessionuuid", id, &size, nullptr, 0) == 0 ? id : "";
#elif defined(__FreeBSD__)
  timeval boot{};
  std::size_t size = sizeof boot;
  sysctlbyname("kern.boottime", &boot, &size, nullptr, 0);
  std::string text = std::to_string(boot.tv_sec);
#else
  std::string text = read_file("/proc/sys/kernel/random/boot_id", 64).value_or("");
#endif
  return text + memory_limits() + limits_on({RLIMIT_STACK, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_NPROC});
}

bool is_short_of_space(const std::string& folder) {
  constexpr std::uint64_t kAmple = std::uint64_t{16} << 20;
  struct statvfs disk {};
  return statvfs(folder.c_str(), &disk) == 0 && std::uint64_t{disk.f_bavail} * disk.f_frsize < kAmple;
}

std::string cache_home() {
  std::string chosen = trusted_variable("XDG_CACHE_HOME");
  if (chosen.rfind('/', 0) == 0) return chosen;
  const std::string home = trusted_variable("HOME");
  if (home.empty()) return {};
  return home + (kFamily == Family::apple ? "/Library/Caches" : "/.cache");
}

}  // namespace clshim_core::os
