// A helper is two processes: the worker, which loads drivers, and its supervisor, which never does. So there is always
// a healthy process to report how the worker ended, and to end it when the application dies.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "os/libraries.hpp"
#include "os/posix/channel.hpp"
#include "os/posix/descriptor.hpp"
#include "os/processes.hpp"
#include "os/system.hpp"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif
#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace clshim_core::os {
namespace {

constexpr int kTickMs = 2;

int channel = kChannel;

void close_inherited_descriptors() {
#ifdef __FreeBSD__
  closefrom(kChannel + 1);  // its /dev/fd lists only the first three
#endif
  for (const std::string& path : list_folder("/dev/fd")) {
    const long descriptor = std::strtol(path.c_str() + path.rfind('/') + 1, nullptr, 10);
    if (descriptor > kChannel) close(static_cast<int>(descriptor));
  }
}

bool has_ended(pid_t worker) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(worker), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// How long the process has been ready to run without a processor, where the system says.
std::chrono::nanoseconds time_kept_waiting(pid_t process) {
  const std::string counts = read_file("/proc/" + std::to_string(process) + "/schedstat", 128).value_or("");
  const std::size_t second = counts.find(' ');
  return std::chrono::nanoseconds(second != std::string::npos ? std::strtoll(&counts[second], nullptr, 10) : 0);
}

// Nothing if the worker ends, or is called off, in time.
std::optional<int> watch(pid_t worker, std::chrono::milliseconds deadline) {
  const auto start = std::chrono::steady_clock::now();
  pollfd called_off{channel, POLLIN, 0};
  while (!has_ended(worker) && poll(&called_off, 1, kTickMs) <= 0) {
    const auto spent = std::chrono::steady_clock::now() - start;
    if (spent < deadline) continue;
    if (spent > deadline * kMostDeadlines) return kTimedOutOnBusyMachine;
    // Threads and programs that the driver waits for are kept waiting too, and we cannot see by how much.
    const auto waited = time_kept_waiting(worker);
    if (spent - waited >= deadline) return waited > deadline / 2 ? kTimedOutOnBusyMachine : kTimedOut;
  }
  return std::nullopt;
}

// A daemon has left the worker's group, but as an orphan it becomes our child.
void kill_children() {
  for (const std::string& folder : list_folder("/proc")) {
    const long process = std::strtol(folder.c_str() + folder.rfind('/') + 1, nullptr, 10);
    siginfo_t info{};
    const bool is_ours =
        process > 0 && waitid(P_PID, static_cast<id_t>(process), &info, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (is_ours) kill(static_cast<pid_t>(process), SIGKILL);
  }
}

[[noreturn]] void supervise(pid_t worker, std::chrono::milliseconds deadline) {
  const std::optional<int> lateness = watch(worker, deadline);
  kill(-worker, SIGKILL);

  // Bounded, as a process stuck in a kernel driver does not die.
  int worker_status = SIGKILL;
  for (int ticks = 0; ticks < 1000 / kTickMs;) {
    int status = 0;
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended < 0) break;
    if (ended == worker) worker_status = status;
    if (ended != 0) continue;
    kill_children();
    ticks += 1 + poll(nullptr, 0, kTickMs);
  }
  send_to_parent(kStatusMark + std::to_string(lateness.value_or(worker_status)));
  _exit(0);
}

// Returns in the worker.
void fork_worker(std::chrono::milliseconds deadline) {
  close_inherited_descriptors();
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGCHLD, SIG_DFL);  // a program that is its own helper may have changed it
#ifdef __linux__
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
  const pid_t worker = fork();
  if (worker < 0) _exit(EXIT_FAILURE);
  setpgid(worker, worker);  // in both processes, so that it holds whichever runs first
  if (worker > 0) supervise(worker, deadline);
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

}  // namespace

std::string helper_job() {
  std::string job = variable(kJobVariable);
  // A job names code to load, and anyone can start a set-user-ID program with one. Going on into main is no answer
  // either: a program that is its own helper would start itself without end.
  if (!job.empty() && is_privileged()) _exit(EXIT_FAILURE);
  return job;
}

void become_worker(std::chrono::milliseconds deadline) {
#if defined(__APPLE__) || defined(CLSHIM_EXECUTES_WORKER)
  // Apple's frameworks must not be used after a fork without an exec.
  constexpr char kIsWorker[] = "CLSHIM_HELPER_IS_WORKER";
  if (variable(kIsWorker).empty()) {
    const std::string program = executable_path();
    setenv(kIsWorker, "1", 1);
    fork_worker(deadline);
    execl(program.c_str(), program.c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  unset_variable(kIsWorker);
#else
  fork_worker(deadline);
#endif
  // Out of the way of a driver that writes to a low descriptor which it takes for its own.
  if (const int moved = fcntl(kChannel, F_DUPFD_CLOEXEC, 100); moved >= 0) {
    close(kChannel);
    channel = moved;
  }
}

std::vector<std::string> loaded_files() {
  std::vector<std::string> files = {executable_path()};
#ifdef __APPLE__
  for (std::uint32_t i = 0; i < _dyld_image_count(); ++i) files.emplace_back(_dyld_get_image_name(i));
#else
  const auto add = [](dl_phdr_info* image, std::size_t /*size*/, void* to) {
    if (image->dlpi_name != nullptr) static_cast<std::vector<std::string>*>(to)->emplace_back(image->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &files);
#endif
  return files;
}

std::vector<SignalHandler> signal_handlers() {
#define CLSHIM_SIGNAL(name) std::pair(name, #name)
  std::vector<SignalHandler> handlers;
  for (const auto& [number, name] :
       {CLSHIM_SIGNAL(SIGABRT), CLSHIM_SIGNAL(SIGALRM), CLSHIM_SIGNAL(SIGBUS), CLSHIM_SIGNAL(SIGCHLD),
        CLSHIM_SIGNAL(SIGFPE), CLSHIM_SIGNAL(SIGHUP), CLSHIM_SIGNAL(SIGILL), CLSHIM_SIGNAL(SIGINT),
        CLSHIM_SIGNAL(SIGPIPE), CLSHIM_SIGNAL(SIGQUIT), CLSHIM_SIGNAL(SIGSEGV), CLSHIM_SIGNAL(SIGSYS),
        CLSHIM_SIGNAL(SIGTERM), CLSHIM_SIGNAL(SIGTRAP), CLSHIM_SIGNAL(SIGUSR1), CLSHIM_SIGNAL(SIGUSR2),
        CLSHIM_SIGNAL(SIGXCPU), CLSHIM_SIGNAL(SIGXFSZ)}) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    handlers.push_back({name, reinterpret_cast<std::uintptr_t>(action.sa_handler)});
  }
#undef CLSHIM_SIGNAL
  return handlers;
}

void send_to_parent(std::string_view bytes) { write_all(channel, bytes); }

void finish_worker() { _exit(0); }

}  // namespace clshim_core::os
