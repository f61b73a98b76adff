#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "os/posix/channel.hpp"
#include "os/posix/descriptor.hpp"
#include "os/processes.hpp"
#include "os/system.hpp"

namespace clshim_core::os {
namespace {

using Clock = std::chrono::steady_clock;

// How long a helper that was called off gets to end its worker.
constexpr std::chrono::seconds kGrace{2};

// Both ends lie above the descriptors that the helper gets, even in a host that has closed its standard streams.
bool connect(Descriptor& near, Descriptor& far) {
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
  Descriptor channel;
  Descriptor output;
};

// Returns an errno value.
int start(std::string program, const std::string& job, Running& helper) {
  Descriptor far_channel;
  Descriptor far_output;
  if (!connect(helper.channel, far_channel) || !connect(helper.output, far_output)) return errno;

  std::vector<std::string> variables = environment();
  variables.insert(variables.begin(), std::string(kJobVariable) + '=' + job);
  std::vector<char*> entries(variables.size() + 1);
  std::transform(variables.begin(), variables.end(), entries.begin(), [](std::string& entry) { return entry.data(); });
  char* arguments[] = {program.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, far_output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, far_output.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, far_channel.get(), kChannel);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  const int error = posix_spawn(&helper.pid, program.c_str(), &actions, &attributes, arguments, entries.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// One read, so that a helper that never stops printing cannot hold up the deadline.
std::string receive(Descriptor& from) {
  std::string bytes(16384, '\0');
  const ssize_t count = recv(from.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) from.reset();
  bytes.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  return bytes;
}

// Until every channel has ended or `deadline` has come.
void collect(std::vector<Running>& helpers, std::vector<Child>& children, Clock::time_point deadline) {
  for (;;) {
    std::vector<pollfd> watched;
    for (const Running& helper : helpers) {
      if (helper.channel.get() < 0) continue;
      watched.push_back({helper.channel.get(), POLLIN, 0});
      watched.push_back({helper.output.get(), POLLIN, 0});
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (watched.empty() || left <= 0) return;
    poll(watched.data(), watched.size(), static_cast<int>(left));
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

std::string signal_name(int number) {
  switch (number) {
    case SIGSEGV:
      return "SIGSEGV";
    case SIGABRT:
      return "SIGABRT";
    case SIGBUS:
      return "SIGBUS";
    case SIGILL:
      return "SIGILL";
    case SIGFPE:
      return "SIGFPE";
    case SIGTRAP:
      return "SIGTRAP";
    default:
      return "signal " + std::to_string(number);
  }
}

void reap(const Running& helper, Child& child) {
  int status = 0;
  // Without a host that reaps for us, the process number stays ours until waitpid has returned it.
  if (waitpid(helper.pid, &status, WNOHANG) == 0) {
    kill(-helper.pid, SIGKILL);
    while (waitpid(helper.pid, &status, 0) < 0 && errno == EINTR) {
    }
  }
  const std::size_t mark = child.channel.rfind(kStatusMark);
  if (mark != std::string::npos) {
    status = static_cast<int>(std::strtol(&child.channel[mark + 1], nullptr, 10));
    child.channel.resize(mark);
  }
  if (child.end == Child::End::timed_out) return;
  child.end = WIFSIGNALED(status) ? Child::End::crashed : Child::End::exited;
  child.cause = WIFSIGNALED(status) ? signal_name(WTERMSIG(status)) : "status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

std::vector<Child> run_helpers(const std::string& program, const std::vector<std::string>& jobs,
                               std::chrono::milliseconds deadline) {
  std::vector<Running> helpers(jobs.size());
  std::vector<Child> children(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (const int error = start(program, jobs[i], helpers[i]); error != 0) {
      helpers[i].pid = 0;
      helpers[i].channel.reset();
      children[i].cause = std::strerror(error);
    }
  }
  collect(helpers, children, Clock::now() + deadline);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (helpers[i].channel.get() < 0) continue;
    children[i].end = Child::End::timed_out;
    shutdown(helpers[i].channel.get(), SHUT_WR);
  }
  collect(helpers, children, Clock::now() + kGrace);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (helpers[i].pid != 0) reap(helpers[i], children[i]);
  }
  return children;
}

}  // namespace clshim_core::os
