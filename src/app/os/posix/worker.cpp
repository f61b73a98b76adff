// A helper's two processes: the supervisor, and the worker that it forks.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "app/os/posix/processes.hpp"
#include "app/os/processes.hpp"
#include "kit/os/posix.hpp"

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace clshim_impl::os {

// A helper is two processes: the worker, which loads drivers, and its supervisor, which never does. So there is always
// a healthy process to report how the worker ended, and to end it when the application dies.

// ---- The deadline ----

Scheduling scheduling_of(pid_t process) {
  const std::string folder = "/proc/" + std::to_string(process);
  Scheduling most;
  for (const std::string& thread : list_folder(folder + "/task")) {
    const std::string counts = read_file(thread + "/schedstat", 128).value_or("");
    char* second = nullptr;
    most.ran = std::max(most.ran, std::chrono::nanoseconds(std::strtoll(counts.c_str(), &second, 10)));
    most.waited = std::max(most.waited, std::chrono::nanoseconds(std::strtoll(second, nullptr, 10)));
  }
  const std::string status = read_file(folder + "/status", 1024).value_or("");
  most.is_stopped = status.find("\nState:\tT") != std::string::npos || status.find("\nState:\tt") != std::string::npos;
  return most;
}

Lateness lateness(std::chrono::nanoseconds spent, std::chrono::nanoseconds deadline, const Scheduling& scheduling) {
  if (spent > deadline * kMostDeadlines) return Lateness::late_through_no_fault_of_its_own;
  if (spent - scheduling.waited < deadline) return Lateness::in_time;
  // Programs that the driver waits for are kept waiting too, and we cannot see by how much.
  const bool was_starved = scheduling.waited > deadline / 2 && scheduling.ran < deadline / 2;
  return was_starved || scheduling.is_stopped ? Lateness::late_through_no_fault_of_its_own : Lateness::late;
}

namespace {

// ---- The supervisor ----

constexpr int kTickMs = 2;

bool has_ended(pid_t worker) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(worker), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// Nothing if the worker ends, or is called off, in time.
std::optional<int> watch(pid_t worker, std::chrono::steady_clock::time_point start,
                         std::chrono::milliseconds deadline) {
  pollfd called_off{kChannel, POLLIN, 0};
  while (!has_ended(worker) && poll(&called_off, 1, kTickMs) <= 0) {
    const auto spent = std::chrono::steady_clock::now() - start;
    const Lateness verdict = spent < deadline ? Lateness::in_time : lateness(spent, deadline, scheduling_of(worker));
    if (verdict != Lateness::in_time) return verdict == Lateness::late ? kTimedOut : kTimedOutInDoubt;
  }
  return std::nullopt;
}

// A daemon has left the worker's group, but as an orphan it becomes our child.
void kill_children() {
  for (const std::string& folder : list_folder("/proc")) {
    const int process = std::atoi(file_name(folder).c_str());
    siginfo_t info{};
    const bool is_ours =
        process > 0 && waitid(P_PID, static_cast<id_t>(process), &info, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (is_ours) kill(process, SIGKILL);
  }
}

// Returns its wait status. The wait is bounded, as a process that is stuck in a kernel driver does not die.
int end_worker(pid_t worker) {
  kill(-worker, SIGKILL);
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
  return worker_status;
}

// Linux ignores a limit of 0 where it pipes core dumps to a crash reporter, but takes 1 to mean none.
void forbid_core_dumps() {
  const rlimit none{1, 1};
  setrlimit(RLIMIT_CORE, &none);
}

// Returns in the worker, while this process supervises it.
void fork_worker(std::chrono::milliseconds deadline) {
  forbid_core_dumps();
  std::signal(SIGCHLD, SIG_DFL);  // a program that is its own helper may have changed it
#ifdef __linux__
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
  const auto start = std::chrono::steady_clock::now();
  const pid_t worker = fork();
  if (worker < 0) _exit(EXIT_FAILURE);
  setpgid(worker, worker);  // in both processes, so that it holds whichever runs first
  if (worker > 0) {
    const std::optional<int> timed_out = watch(worker, start, deadline);
    const int status = end_worker(worker);
    write_all(kChannel, kStatusMark + std::to_string(timed_out.value_or(status)));
    _exit(0);
  }
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

// ---- The worker ----
// Being the worker of a helper.

int channel = kChannel;

void close_inherited_descriptors() {
#ifdef __FreeBSD__
  closefrom(kChannel + 1);  // its /dev/fd lists only three
#else
  for (const std::string& path : list_folder("/dev/fd")) {
    if (const int descriptor = std::atoi(file_name(path).c_str()); descriptor > kChannel) close(descriptor);
  }
#endif
}

// Some drivers write to a low descriptor which they take for their own.
void move_channel_out_of_the_way() {
  constexpr int kLeastQuietDescriptor = 100;
  const int moved = fcntl(kChannel, F_DUPFD_CLOEXEC, kLeastQuietDescriptor);
  if (moved < 0) return;
  close(kChannel);
  channel = moved;
}

}  // namespace

std::string helper_job() {
  std::string job = variable(kJobVariable);
  // A job names code to load, and anyone can start a set-user-ID program with one. So such a program refuses it. It
  // must not go on into main either, where it would start itself as a helper again.
  if (!job.empty() && is_privileged()) _exit(EXIT_FAILURE);
  return job;
}

void become_worker(std::chrono::milliseconds deadline) {
  close_inherited_descriptors();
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
  move_channel_out_of_the_way();
}

void send_to_parent(std::string_view bytes) { write_all(channel, bytes); }

void finish_worker() { _exit(0); }

void wait_for_driver_threads(std::chrono::milliseconds time) {
  constexpr int kPauseMs = 5;
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end && list_folder("/proc/self/task").size() != 1)
    poll(nullptr, 0, kPauseMs);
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

}  // namespace clshim_impl::os
