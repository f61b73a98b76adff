#include "photo/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <set>
#include <thread>

#include "photo/seal.hpp"

namespace photo {
namespace {

namespace fs = std::filesystem;

using FileId = std::pair<dev_t, ino_t>;

struct Files {
  std::mutex mutex;  // an interrupt waits while names change
  std::set<std::string> unfinished;
  std::map<FileId, const char*> untouchable;  // with the reason
};

// Never destroyed, since an interrupt may come during exit.
Files& files() {
  static auto* const all = new Files;
  return *all;
}

// Read once, before there are threads, since reading it changes it.
const mode_t kUsualPermissions = [] {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}();

void protect(const std::string& path, const char* reason) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) files().untouchable[{status.st_dev, status.st_ino}] = reason;
}

// The first free name in the manner of cp --backup=numbered, which no *.jpg matches.
std::string back_up(const std::string& path) {
  for (int number = 1;; ++number) {
    std::string backup = path + ".~" + std::to_string(number) + '~';
    const int reserved = open(backup.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (reserved < 0 && errno == EEXIST) continue;
    if (reserved < 0) throw_errno("cannot keep a backup of it");
    close(reserved);
    if (std::rename(path.c_str(), backup.c_str()) == 0) return backup;
    std::error_code ignored;
    const int cause = errno;
    fs::remove(backup, ignored);
    throw std::system_error(cause, std::generic_category(), "cannot keep a backup of it");
  }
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
  std::thread([signals] {
    int number = 0;
    if (sigwait(&signals, &number) != 0) return;
    const std::lock_guard lock(files().mutex);
    for (const std::string& path : files().unfinished) unlink(path.c_str());
    std::signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(number);
  }).detach();
}

std::optional<bool> is_jpeg_name(const fs::path& path) {
  std::string suffix = path.extension().string();
  std::transform(suffix.begin(), suffix.end(), suffix.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (suffix != ".png" && suffix != ".jpg" && suffix != ".jpeg") return std::nullopt;
  return suffix != ".png";
}

void protect_input(const std::string& path) {
  const std::lock_guard lock(files().mutex);
  protect(path, "it is an input, and would be overwritten");
}

Output::Output(const std::string& path, bool may_replace)
    : target_(fs::weakly_canonical(fs::absolute(path))),  // through a link, not over it
      may_replace_(may_replace),
      is_jpeg_(is_jpeg_name(path).value_or(false)) {
  if (!is_jpeg_name(path)) throw std::runtime_error("the name must end in .png, .jpg or .jpeg");
  const std::lock_guard lock(files().mutex);
  is_in_the_way();
}

Output::~Output() {
  const std::lock_guard lock(files().mutex);
  if (files().unfinished.erase(temporary_) != 0) unlink(temporary_.c_str());
}

// Throws if there is a file that must stay where it is.
bool Output::is_in_the_way() const {
  struct stat status {};
  if (stat(target_.c_str(), &status) != 0) return false;
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("it exists and is not a regular file");
  const auto known = files().untouchable.find({status.st_dev, status.st_ino});
  if (known != files().untouchable.end()) throw std::runtime_error(known->second);
  if (!may_replace_) throw std::runtime_error("it exists, and --no-clobber leaves it alone");
  return true;
}

void Output::write(const Encoding& encoding) {
  std::unique_lock lock(files().mutex);
  std::string name = (target_.parent_path() / ".clshim-photo-XXXXXX").string();
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) throw_errno("cannot create it");
  files().unfinished.insert(temporary_ = name);
  lock.unlock();

  const File file(fdopen(descriptor, "w+b"));
  if (!file) throw_errno("cannot create it");
  is_jpeg_ ? write_jpeg(file.get(), encoding) : write_png(file.get(), encoding);
  seal(file.get(), is_jpeg_);
  if (std::fflush(file.get()) != 0 || fsync(descriptor) != 0) throw_errno("cannot write it");
  struct stat replaced {};
  // Some file systems have no permissions.
  fchmod(descriptor, stat(target_.c_str(), &replaced) == 0 ? replaced.st_mode & 0777 : kUsualPermissions);
}

void Output::commit(Warnings& warnings) {
  const bool is_ours = fs::is_regular_file(target_) && is_sealed(target_, is_jpeg_);
  const std::lock_guard lock(files().mutex);
  if (is_in_the_way() && !is_ours)
    warnings.push_back("the file that was there is kept as the backup " + back_up(target_));
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) throw_errno("cannot put it in place");
  files().unfinished.erase(temporary_);
  protect(target_, "another input has the same name");  // where the file system ignores case
}

}  // namespace photo
