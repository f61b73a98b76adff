#include "app/diagnosis/refusals.hpp"

#include <algorithm>
#include <cerrno>

#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

// Other errors, such as "the folder exists already", are part of normal work.
bool is_refusal(const os::FileCall& call) {
  const int error = call.error;
  // A kernel driver fails with whatever error it likes. These few only ask for another try, or answer a question.
  if (is_node(call)) return error != 0 && error != EINTR && error != EAGAIN && error != EEXIST && error != ENOTTY;
#ifdef EDQUOT
  if (error == EDQUOT) return true;
#endif
  constexpr int kRefusals[] = {ENOENT, ENOTDIR, EACCES, EPERM, EROFS, ENOSPC, EFBIG, EIO, ENODEV, ENXIO, EBUSY, EMFILE};
  return std::count(std::begin(kRefusals), std::end(kRefusals), error) != 0;
}

// Drivers count through numbered nodes until there are no more, so those all share one name here.
std::string name_without_number(const std::string& path) {
  const std::string name = os::file_name(path);
  return starts_with(path, "/dev/") ? name.substr(0, name.find_last_not_of("0123456789") + 1) : name;
}

int rank_of(const Refusal& refusal) {
  if (!is_telling(refusal)) return 0;
  if (is_missing(refusal) || opens_whole_machine(refusal)) return 1;
  return is_node(refusal) ? 3 : 2;
}

// One search through many folders, or many tries at a temporary file, is one refusal.
bool is_repeat(const Refusal& refusal, const Refusal& other) {
  if (refusal.path == other.path) return true;
  if (refusal.error != other.error || refusal.kind != other.kind) return false;
  if (refusal.kind == Refusal::Kind::write) return os::parent_folder(refusal.path) == os::parent_folder(other.path);
  return is_missing(refusal) && name_without_number(refusal.path) == name_without_number(other.path);
}

}  // namespace

bool is_node(const Refusal& refusal) {
  const std::string& path = refusal.path;
  return starts_with(path, "/dev/") && !starts_with(path, "/dev/shm") && !starts_with(path, "/dev/null");
}

bool is_missing(const Refusal& refusal) { return refusal.error == ENOENT || refusal.error == ENOTDIR; }

bool opens_whole_machine(const Refusal& refusal) {
  const std::string& path = refusal.path;
  return path == "/dev/mem" || path == "/dev/kmem" || path == "/dev/port" || starts_with(path, "/dev/cpu/");
}

bool is_telling(const Refusal& refusal) {
  // Drivers do without these. The last two are for a screen and for NVIDIA's administration.
  for (const char* optional : {"/proc/", "/sys/", "/dev/tty", "/dev/char/", "/dev/dri/card", "/dev/nvidia-caps"}) {
    if (starts_with(refusal.path, optional)) return false;
  }
  return !is_missing(refusal) || is_node(refusal) || refusal.kind == Refusal::Kind::write;
}

void RefusalLog::add(const os::FileCall& call) {
  constexpr std::size_t kMostKept = 5000;
  if (call.error == 0 && !was_found(call.path)) found_names_.push_back(name_without_number(call.path));
  // Of a run of numbered nodes, the first says most.
  const bool counts_on = is_node(call) && is_missing(call) && !failed_.empty() && is_repeat(call, failed_.back());
  if (is_refusal(call) && !counts_on && failed_.size() < kMostKept) failed_.push_back(call);
}

// Whether a file of that name was, in any folder.
bool RefusalLog::was_found(const std::string& path) const {
  return std::find(found_names_.begin(), found_names_.end(), name_without_number(path)) != found_names_.end();
}

bool RefusalLog::is_harmless(const Refusal& refusal) const {
  const bool may_be_search = is_missing(refusal) || contains(os::file_name(refusal.path), ".so");
  const bool was_found_elsewhere = may_be_search && was_found(refusal.path);
  if (was_found_elsewhere && refusal.kind != Refusal::Kind::run_code) return true;
  if (!is_missing(refusal)) return false;
  // The dynamic linker asks for each folder in which it has missed a library.
  const std::string inside = refusal.path.back() == '/' ? refusal.path : refusal.path + '/';
  const auto is_inside = [&](const Refusal& other) { return other.path != inside && starts_with(other.path, inside); };
  return was_found_elsewhere || std::any_of(failed_.begin(), failed_.end(), is_inside);
}

std::vector<Refusal> RefusalLog::refusals() const {
  constexpr std::size_t kMostShown = 20;
  std::vector<Refusal> ranked(failed_.rbegin(), failed_.rend());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return rank_of(a) > rank_of(b); });
  std::vector<Refusal> shown;
  for (const Refusal& refusal : ranked) {
    const auto is_repeated = [&](const Refusal& earlier) { return is_repeat(refusal, earlier); };
    if (shown.size() < kMostShown && std::none_of(shown.begin(), shown.end(), is_repeated) && !is_harmless(refusal))
      shown.push_back(refusal);
  }
  return shown;
}

}  // namespace clshim_impl::diagnosis
