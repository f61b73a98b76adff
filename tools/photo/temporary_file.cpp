#include "photo/temporary_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <thread>

namespace photo {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPattern = ".clshim-photo-XXXXXX";

struct Names {
  std::recursive_mutex mutex;
  std::set<std::string> unfinished;
  std::set<fs::path> swept_folders;
};

// Never destroyed, since an interrupt may come during exit.
Names& names() {
  static auto* const all = new Names;
  return *all;
}

// A writer holds a lock on its file, which the system takes away when the writer dies.
void remove_abandoned_files(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.size() != kPattern.size() || name.rfind(kPattern.substr(0, kPattern.find('X')), 0) != 0) continue;
    const int descriptor = open(entry->path().c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(entry->path().c_str());
    close(descriptor);
  }
}

// Fills in the Xs of `path`.
int create_locked(std::string& path) {
  const std::string pattern = path;
  while (true) {
    path = pattern;
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw_errno("cannot create it");
    flock(descriptor, LOCK_EX);  // where there are no locks, no file is taken for abandoned either
    // Before the lock, another run may have removed it.
    if (access(path.c_str(), F_OK) == 0) return descriptor;
    close(descriptor);
  }
}

void end_on(sigset_t signals) {
  int number = 0;
  if (sigwait(&signals, &number) != 0) return;
  const auto lock = lock_names();
  for (const std::string& path : names().unfinished) unlink(path.c_str());
  std::signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
}

}  // namespace

void clean_up_on_interrupt() {
  // These two become errors of the write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Blocked and waited for, because drivers replace handlers.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(end_on, signals).detach();
}

std::unique_lock<std::recursive_mutex> lock_names() { return std::unique_lock(names().mutex); }

TemporaryFile::TemporaryFile(const fs::path& folder) : path_(folder / kPattern) {
  const auto lock = lock_names();
  if (names().swept_folders.insert(folder).second) remove_abandoned_files(folder);
  descriptor_ = create_locked(path_);
  names().unfinished.insert(path_);
}

TemporaryFile::~TemporaryFile() {
  const auto lock = lock_names();
  names().unfinished.erase(path_);
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace photo
