#include "diagnosis/evidence.hpp"

#ifdef __linux__
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>
#endif

namespace clshim_impl::os {

#ifndef __linux__
Watch watch_file_calls(FunctionRef<void(const FileCall& call)> /*on_call*/) { return Watch::not_supported; }
#else
namespace {

// PTRACE_GET_SYSCALL_INFO is the same on all processors. It came with Linux 5.3, and older headers lack it.
constexpr long kGetSyscallInfo = 0x420e;
struct SyscallInfo {
  enum Moment : std::uint8_t { none, entry, exit };

  Moment moment;
  std::uint32_t architecture;
  std::uint64_t instruction_pointer;
  std::uint64_t stack_pointer;
  std::int64_t number_or_result;
  std::uint64_t arguments[6];
};

constexpr int kNoArgument = -1;

constexpr auto kRead = FileCall::Kind::read;
constexpr auto kWrite = FileCall::Kind::write;
constexpr auto kRunCode = FileCall::Kind::run_code;

// Which arguments of a system call name its file. With both, the path starts from the descriptor's folder.
struct FileSyscall {
  long number;
  int descriptor;
  int path;
  FileCall::Kind kind;
  // If there are flags, it is of that kind only with one of these bits, and otherwise just reads.
  int flags = kNoArgument;
  unsigned bits = 0;
};

constexpr FileSyscall kFileSyscalls[] = {
    {SYS_openat, 0, 1, kWrite, 2, O_CREAT | O_WRONLY},
    {SYS_faccessat, 0, 1, kRead},
    {SYS_mkdirat, 0, 1, kWrite},
    {SYS_execve, kNoArgument, 0, kRunCode},
    {SYS_ioctl, 0, kNoArgument, kRead},
    {SYS_write, 0, kNoArgument, kWrite},
    {SYS_fallocate, 0, kNoArgument, kWrite},
    {SYS_ftruncate, 0, kNoArgument, kWrite},
#ifdef SYS_faccessat2
    {SYS_faccessat2, 0, 1, kRead},
#endif
#ifdef SYS_statx
    {SYS_statx, 0, 1, kRead},
#endif
#ifdef SYS_newfstatat  // 64-bit processors
    {SYS_newfstatat, 0, 1, kRead},
    {SYS_mmap, 4, kNoArgument, kRunCode, 2, PROT_EXEC},
#endif
#ifdef SYS_open  // newer processors have only the forms with a descriptor
    {SYS_open, kNoArgument, 0, kWrite, 1, O_CREAT | O_WRONLY},
    {SYS_access, kNoArgument, 0, kRead},
    {SYS_stat, kNoArgument, 0, kRead},
    {SYS_creat, kNoArgument, 0, kWrite},
    {SYS_mkdir, kNoArgument, 0, kWrite},
#endif
};

// Not through the C library, whose ptrace differs in its types from one library to the next.
long trace(long request, pid_t thread, std::uintptr_t address = 0, std::uintptr_t data = 0) {
  return syscall(SYS_ptrace, request, thread, address, data);
}

std::string text_at(pid_t thread, std::uint64_t address) {
  std::string text;
  long word = 0;
  while (text.size() < PATH_MAX && trace(PTRACE_PEEKDATA, thread, static_cast<std::uintptr_t>(address + text.size()),
                                         reinterpret_cast<std::uintptr_t>(&word)) == 0) {
    const char* const bytes = reinterpret_cast<const char*>(&word);
    const std::size_t length = strnlen(bytes, sizeof word);
    text.append(bytes, length);
    if (length < sizeof word) break;
  }
  return text;
}

std::string file_behind(pid_t thread, int descriptor) {
  const std::string link =
      "/proc/" + std::to_string(thread) + (descriptor == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(descriptor));
  char path[PATH_MAX] = {};
  return readlink(link.c_str(), path, sizeof path - 1) > 0 ? path : "";
}

// Its path is empty unless the call is about a file.
FileCall file_call_of(pid_t thread, const SyscallInfo& entry) {
  for (const FileSyscall& known : kFileSyscalls) {
    if (known.number != entry.number_or_result) continue;
    const int descriptor =
        known.descriptor == kNoArgument ? AT_FDCWD : static_cast<int>(entry.arguments[known.descriptor]);
    const bool is_of_its_kind = known.flags == kNoArgument || (entry.arguments[known.flags] & known.bits) != 0;
    const FileCall::Kind kind = is_of_its_kind ? known.kind : kRead;
    if (known.path == kNoArgument) return {file_behind(thread, descriptor), kind};
    const std::string path = text_at(thread, entry.arguments[known.path]);
    return {path.empty() || path[0] == '/' ? path : file_behind(thread, descriptor) + '/' + path, kind};
  }
  return {};
}

class Watcher {
 public:
  explicit Watcher(FunctionRef<void(const FileCall&)> on_call) : on_call_(on_call) {}

  void run_until_end_of(pid_t child) {
    trace(PTRACE_SYSCALL, child);
    for (;;) {
      int status = 0;
      const pid_t thread = waitpid(-1, &status, __WALL);
      if (thread < 0 && errno == EINTR) continue;
      if (thread < 0 || (thread == child && !WIFSTOPPED(status))) return;
      if (!WIFSTOPPED(status)) continue;
      const int signal = WSTOPSIG(status);
      const bool is_syscall = signal == (SIGTRAP | 0x80);
      if (is_syscall) note_syscall(thread);
      // Tracing itself causes these stops: at each call, at each fork or exec, and when a new thread begins.
      const bool is_ours = is_syscall || (status >> 16) != 0 || signal == SIGSTOP;
      trace(PTRACE_SYSCALL, thread, 0, is_ours ? 0 : signal);
    }
  }

 private:
  FileCall& call_under_way(pid_t thread) {
    for (auto& [caller, call] : under_way_) {
      if (caller == thread) return call;
    }
    return under_way_.emplace_back(thread, FileCall()).second;
  }

  void note_syscall(pid_t thread) {
    constexpr std::int64_t kLargestErrno = 4095;
    SyscallInfo info{};
    trace(kGetSyscallInfo, thread, sizeof info, reinterpret_cast<std::uintptr_t>(&info));
    FileCall& call = call_under_way(thread);
    if (info.moment == SyscallInfo::entry) call = file_call_of(thread, info);
    // Sockets and pipes have names too, but those are no paths.
    if (info.moment != SyscallInfo::exit || call.path.rfind('/', 0) != 0) return;
    const std::int64_t result = info.number_or_result;
    call.error = result < 0 && result >= -kLargestErrno ? static_cast<int>(-result) : 0;
    on_call_(call);
    call = {};
  }

  FunctionRef<void(const FileCall&)> on_call_;
  std::vector<std::pair<pid_t, FileCall> > under_way_;
};

}  // namespace

// Only the child makes the first call of ptrace, since some sandboxes kill whoever does.
Watch watch_file_calls(FunctionRef<void(const FileCall& call)> on_call) {
  const pid_t child = fork();
  if (child == 0) {
    if (trace(PTRACE_TRACEME, 0) != 0) _exit(0);
    raise(SIGSTOP);
    return Watch::this_is_watched;
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || !WIFSTOPPED(status)) return Watch::not_allowed;
  constexpr std::uintptr_t kOptions = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                                      PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  SyscallInfo info{};
  if (trace(PTRACE_SETOPTIONS, child, 0, kOptions) != 0 ||
      trace(kGetSyscallInfo, child, sizeof info, reinterpret_cast<std::uintptr_t>(&info)) < 0) {
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return Watch::not_supported;
  }
  Watcher(on_call).run_until_end_of(child);
  return Watch::has_ended;
}
#endif

}  // namespace clshim_impl::os
