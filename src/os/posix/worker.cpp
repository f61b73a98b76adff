// A helper is two processes: the worker, which loads drivers, and its supervisor, which never does. So there is always
// a healthy process to report how the worker ended, and to end it when the application dies.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "os/files.hpp"
#include "os/posix/channel.hpp"
#include "os/posix/descriptor.hpp"
#include "os/processes.hpp"
#include "os/system.hpp"

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace clshim_core::os {
namespace {

int channel = kChannel;

void close_inherited_descriptors() {
  for (const std::string& path : list_folder("/dev/fd")) {
    const long descriptor = std::strtol(path.c_str() + path.rfind('/') + 1, nullptr, 10);
    if (descriptor > kChannel) close(static_cast<int>(descriptor));
  }
}

bool has_ended(pid_t worker) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(worker), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

[[noreturn]] void supervise(pid_t worker) {
  constexpr int kTickMs = 2;
  pollfd called_off{channel, POLLIN, 0};
  while (!has_ended(worker) && poll(&called_off, 1, kTickMs) <= 0) {
  }
  kill(-worker, SIGKILL);  // the group holds whatever the driver started

  // Bounded, as a process stuck in a kernel driver does not die.
  int worker_status = SIGKILL;
  for (int ticks = 0; ticks < 1000 / kTickMs;) {
    int status = 0;
    const pid_t ended = waitpid(-worker, &status, WNOHANG);
    if (ended < 0) break;
    if (ended == worker) worker_status = status;
    if (ended == 0) ticks += 1 + poll(nullptr, 0, kTickMs);
  }
  send_to_parent(kStatusMark + std::to_string(worker_status));
  _exit(0);
}

}  // namespace

std::string helper_job() {
  std::string job = variable(kJobVariable);
  // A job names code to load, and anyone can start a set-user-ID program with one. Going on into main is no answer
  // either: a program that is its own helper would start itself without end.
  if (!job.empty() && is_privileged()) _exit(EXIT_FAILURE);
  return job;
}

void become_worker() {
  close_inherited_descriptors();
  // Out of the way of a driver that writes to a low descriptor which it takes for its own.
  if (const int moved = fcntl(kChannel, F_DUPFD_CLOEXEC, 100); moved >= 0) {
    close(kChannel);
    channel = moved;
  }
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
#ifdef __linux__
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
  const pid_t worker = fork();
  if (worker < 0) _exit(EXIT_FAILURE);
  setpgid(worker, worker);  // in both processes, so that it holds whichever runs first
  if (worker > 0) supervise(worker);
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

void send_to_parent(std::string_view bytes) { write_all(channel, bytes); }

void finish_worker() { _exit(0); }

}  // namespace clshim_core::os
