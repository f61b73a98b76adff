// The application's side of helpers: starting them, reading what they send, and seeing how they ended.
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>

#include "app/os/posix/processes.hpp"
#include "app/os/processes.hpp"
#include "kit/os/posix.hpp"

#if defined(__ANDROID__) && __ANDROID_API__ < 28
#define CLSHIM_LACKS_POSIX_SPAWN
#endif
#ifndef CLSHIM_LACKS_POSIX_SPAWN
#include <spawn.h>
#endif

namespace clshim_impl::os {
namespace {

// ---- Starting a process ----

// Starts a helper in a process group of its own, with default signals and no input. Unlike fork, it neither
// copies the host nor runs its fork handlers. Returns an errno value.
int spawn(const std::string& program, char* const* variables, int output, int channel, pid_t& process) {
  char* const arguments[] = {const_cast<char*>(program.c_str()), nullptr};
  sigset_t none;
  sigemptyset(&none);
#ifdef CLSHIM_LACKS_POSIX_SPAWN
  if (access(program.c_str(), X_OK) != 0) return errno;
  // The child borrows the host's memory until it calls execve, so none of the host's signal handlers may run in it.
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  const pid_t child = vfork();
  if (child != 0) {
    const int error = child < 0 ? errno : 0;
    pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
    process = child;
    return error;
  }
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setpgid(0, 0);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(channel, kChannel);
  execve(program.c_str(), arguments, variables);
  _exit(127);
#else
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, channel, kChannel);

  // Android fails to spawn if asked to reset a signal that cannot be changed.
  sigset_t changeable;
  sigfillset(&changeable);
  sigdelset(&changeable, SIGKILL);
  sigdelset(&changeable, SIGSTOP);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &changeable);
  short flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP;
#ifdef POSIX_SPAWN_USEVFORK
  flags |= POSIX_SPAWN_USEVFORK;  // without it, Android and old versions of glibc call fork
#endif
  posix_spawnattr_setflags(&attributes, flags);

  const int error = posix_spawn(&process, program.c_str(), &actions, &attributes, arguments, variables);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
#endif
}

// ---- Running helpers ----

using Clock = std::chrono::steady_clock;

// How long a helper that was called off gets to end its worker.
constexpr std::chrono::milliseconds kGrace{2000};
constexpr std::chrono::milliseconds kTick{2};

// Both ends lie above the descriptors that the helper gets, even in a host that has closed its standard streams.
bool connect(KeptDescriptor& near, KeptDescriptor& far) {
#ifdef SOCK_CLOEXEC
  constexpr int kType = SOCK_STREAM | SOCK_CLOEXEC;
#else
  constexpr int kType = SOCK_STREAM;
#endif
  int ends[2];
  if (socketpair(AF_UNIX, kType, 0, ends) != 0) return false;
  near.reset(fcntl(ends[0], F_DUPFD_CLOEXEC, kChannel + 1));
  far.reset(fcntl(ends[1], F_DUPFD_CLOEXEC, kChannel + 1));
  close(ends[0]);
  close(ends[1]);
  return near.get() >= 0 && far.get() >= 0;
}

struct Running {
  pid_t pid = 0;
  KeptDescriptor channel;
  KeptDescriptor output;
};

// Returns an errno value.
int start(const std::string& program, std::vector<std::string> variables, Running& helper) {
  KeptDescriptor far_channel;
  KeptDescriptor far_output;
  if (!connect(helper.channel, far_channel) || !connect(helper.output, far_output)) return errno;
  std::vector<char*> entries(variables.size() + 1);
  std::transform(variables.begin(), variables.end(), entries.begin(), [](std::string& entry) { return entry.data(); });
  return spawn(program, entries.data(), far_output.get(), far_channel.get(), helper.pid);
}

// One read, so that a helper that never stops printing cannot hold up the deadline.
std::string receive(KeptDescriptor& from) {
  std::string bytes(16384, '\0');
  const ssize_t count = recv(from.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) from.reset();
  bytes.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  return bytes;
}

// Until every channel has ended or the time is up.
void collect(std::vector<Running>& helpers, std::vector<Child>& children, std::chrono::milliseconds time,
             CallOff call_off) {
  const Clock::time_point deadline = Clock::now() + time;
  std::vector<pollfd> watched(2 * helpers.size());
  for (;;) {
    bool is_any_open = false;
    for (std::size_t i = 0; i < helpers.size(); ++i) {
      const int channel = helpers[i].channel.get();
      watched[2 * i] = {channel, POLLIN, 0};
      watched[2 * i + 1] = {channel < 0 ? -1 : helpers[i].output.get(), POLLIN, 0};
      is_any_open = is_any_open || channel >= 0;
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (!is_any_open || left <= 0 || call_off.has_come()) return;
    poll(watched.data(), static_cast<nfds_t>(watched.size()),
         static_cast<int>(std::min(left, CallOff::kLatency.count())));
    for (std::size_t i = 0; i < helpers.size(); ++i) {
      if (helpers[i].channel.get() < 0) continue;
      const std::string bytes = receive(helpers[i].channel);
      children[i].add_channel(bytes);
      children[i].add_output(receive(helpers[i].output));
      // A stray process may hold the socket open, so the last message ends the channel too.
      if (bytes.find(kStatusMark) != std::string::npos) helpers[i].channel.reset();
    }
  }
}

std::string name_of_signal(int number) {
  const char* const name = fatal_signal_name(number);
  return name != nullptr ? name : "signal " + std::to_string(number);
}

void reap(const Running& helper, Child& child) {
  int status = 0;
  // Until waitpid has returned the process, its number cannot be reused, so killing it below is safe.
  pid_t ended = waitpid(helper.pid, &status, WNOHANG);
  const bool was_stopped = child.end != Child::End::not_started;
  for (auto left = kGrace; ended == 0 && was_stopped && left.count() > 0; left -= kTick) {
    poll(nullptr, 0, kTick.count());
    ended = waitpid(helper.pid, &status, WNOHANG);
  }
  if (ended == 0) {
    kill(-helper.pid, SIGKILL);
    while (waitpid(helper.pid, &status, 0) < 0 && errno == EINTR) {
    }
  }
  const std::size_t mark = child.channel.rfind(kStatusMark);
  if (mark != std::string::npos) {
    status = static_cast<int>(std::strtol(&child.channel[mark + 1], nullptr, 10));
    child.channel.resize(mark);
  }
  if (status < 0 || was_stopped) {
    if (!was_stopped) child.end = Child::End::timed_out;
    child.was_kept_waiting = status != kTimedOut;
    return;
  }
  // A supervisor that has spoken always reports, unless it is killed or the host has closed our end of the channel.
  if (mark == std::string::npos && !child.channel.empty()) {
    child.end = Child::End::lost;
    return;
  }
  // The kernel kills a process when memory runs out or a limit is reached.
  for (const int from_outside : {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXFSZ, SIGXCPU}) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == from_outside) child.is_excused = true;
  }
  child.end = WIFSIGNALED(status) ? Child::End::crashed : Child::End::exited;
  child.cause =
      WIFSIGNALED(status) ? name_of_signal(WTERMSIG(status)) : "status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

std::vector<Child> run_helpers(const std::string& program, const std::vector<Task>& tasks, CallOff call_off,
                               Work once_started) {
  std::vector<Running> helpers(tasks.size());
  std::vector<Child> children(tasks.size());
  std::chrono::milliseconds deadline{};
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    deadline = std::max(deadline, tasks[i].deadline);
    if (const int error = start(program, tasks[i].environment, helpers[i]); error != 0) {
      helpers[i].pid = 0;
      helpers[i].channel.reset();
      children[i].cause = error_text(error);
    }
  }
  once_started();
  // A helper that has sent nothing by the deadline is stopped here. One that has sent something has a supervisor, which
  // keeps the deadline itself and allows for a busy machine, so it gets a second and much longer wait.
  for (const bool spares_supervised : {true, false}) {
    collect(helpers, children, spares_supervised ? deadline : deadline * (kMostDeadlines - 1) + kGrace, call_off);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (helpers[i].channel.get() < 0 || (spares_supervised && !children[i].channel.empty())) continue;
      children[i].end = call_off.has_come() ? Child::End::called_off : Child::End::timed_out;
      helpers[i].channel.reset();
    }
  }
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (helpers[i].pid != 0) reap(helpers[i], children[i]);
  }
  return children;
}

}  // namespace clshim_impl::os
