#include "app/os/posix/spawn.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "app/os/posix/channel.hpp"

#if defined(__ANDROID__) && __ANDROID_API__ < 28
#define CLSHIM_LACKS_POSIX_SPAWN
#endif
#ifndef CLSHIM_LACKS_POSIX_SPAWN
#include <spawn.h>
#endif

namespace clshim_impl::os {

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

}  // namespace clshim_impl::os
