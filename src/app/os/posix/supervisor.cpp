#include "app/os/posix/supervisor.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <optional>

#include "app/os/posix/channel.hpp"
#include "app/os/posix/deadline.hpp"
#include "kit/os/files.hpp"
#include "kit/os/posix/descriptor.hpp"

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace clshim_impl::os {
namespace {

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

}  // namespace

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

}  // namespace clshim_impl::os
