// A process that a test has started. Nothing else in the tests calls kill, so no test can signal a stranger. POSIX
// only.
#pragma once

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <optional>
#include <system_error>

#include "support/sandbox.hpp"

namespace test {

class Child {
 public:
  // Runs `work` in a fork of the test, which exits with its result.
  explicit Child(const std::function<int()>& work) : process_(fork()) {
    if (process_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (process_ == 0) std::_Exit(work());
  }

  // Runs a program. Its output goes to the file `output` in the scratch folder, and its errors beside that.
  explicit Child(Strings command, const std::string& output = "output")
      : Child([&, file = write_file(output, "")] { return become(command, file); }) {}

  ~Child() { end_with(SIGKILL); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Returns its wait status.
  int wait() {
    for (int status = 0; !status_;) {
      if (waitpid(process_, &status, 0) == process_ || errno != EINTR) status_ = status;
    }
    return *status_;
  }

  bool has_ended() {
    if (int status = 0; !status_ && waitpid(process_, &status, WNOHANG) == process_) status_ = status;
    return status_.has_value();
  }

  // Sends the signal and waits. False if something else has ended the child.
  bool end_with(int signal) {
    if (!status_) kill(process_, signal);  // the number is ours until we have waited for it
    const int status = wait();
    return WIFSIGNALED(status) && WTERMSIG(status) == signal;
  }

 private:
  static int become(Strings& command, const std::string& output) {
    for (const int signal : {SIGINT, SIGHUP}) std::signal(signal, SIG_DFL);  // shells and nohup ignore these
    dup2(open(output.c_str(), O_WRONLY), STDOUT_FILENO);
    dup2(open((output + ".error").c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
    std::vector<char*> words;
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    execvp(words[0], words.data());
    return EXIT_FAILURE;
  }

  pid_t process_;
  std::optional<int> status_;
};

}  // namespace test
