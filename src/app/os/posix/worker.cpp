// Being the worker of a helper.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "app/os/posix/channel.hpp"
#include "app/os/posix/supervisor.hpp"
#include "app/os/processes.hpp"
#include "app/os/system.hpp"
#include "kit/os/files.hpp"
#include "kit/os/posix/descriptor.hpp"

namespace clshim_impl::os {
namespace {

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
