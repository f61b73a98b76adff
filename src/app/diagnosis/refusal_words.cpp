#include "app/diagnosis/refusal_words.hpp"

#include <cerrno>

#include "app/diagnosis/shell_word.hpp"
#include "app/os/system.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

std::string remedy_for_node(const Refusal& refusal, const Vendor* vendor, Sandbox sandbox) {
  const std::string& node = refusal.path;
  if (opens_whole_machine(refusal)) {
    return concat({"Do not open up ", node,
                   ", which gives control of the whole machine. Ask the driver's maker for "
                   "a version that does without it."});
  }
  const bool is_withheld = is_missing(refusal) || refusal.error == EPERM;
  if (is_withheld && sandbox == Sandbox::container) return remedy_in_container(vendor, node);
  if (is_withheld && sandbox == Sandbox::flatpak) {
    return concat({"Give this Flatpak the permission --device=dri.",
                   node == "/dev/kfd" ? " That covers /dev/kfd from Flatpak 1.18 on." : ""});
  }
  if (refusal.error == EPERM && sandbox == Sandbox::snap) return "Connect this snap's interface opengl.";
  if (is_missing(refusal))
    return concat({"Load the kernel driver that makes ", node, ", if the machine has that hardware."});
  if (refusal.error == EPERM)
    return concat({"A sandbox or a service's device policy forbids ", node, ": allow it there."});
  if (refusal.error != EACCES) return "The kernel driver fails: see what dmesg says, and restart the machine.";
  return advice_to_open(node);
}

std::string remedy_for_file(const Refusal& refusal) {
  constexpr char kOrElsewhere[] = ", or point TMPDIR or XDG_CACHE_HOME, whichever leads there, at another folder.";
  const std::string folder = os::parent_folder(refusal.path);
  if (refusal.error == EMFILE) return "Raise the limit on open files (ulimit -n).";
  if (refusal.error == EFBIG) return "Raise the limit on file sizes (ulimit -f).";
  if (refusal.error == EIO) return concat({"Check the disk that holds ", folder, "."});
  if (is_missing(refusal)) return concat({"Make the folder ", folder, kOrElsewhere});
  const bool is_forbidden = refusal.error == EACCES || refusal.error == EPERM;
  if (is_forbidden && refusal.kind == Refusal::Kind::run_code)
    return concat({"Let code run from ", folder, ", which may be mounted with noexec", kOrElsewhere});
  if (is_forbidden && refusal.kind == Refusal::Kind::read)
    return concat({"Give this user access to ", refusal.path, "."});
  if (is_forbidden || refusal.error == EROFS)
    return concat({"Make ", folder, " writable for this program", kOrElsewhere});
  return concat({"Make room in ", folder, kOrElsewhere});
}

}  // namespace

std::string reason_of(const Refusal& refusal) { return os::error_text(refusal.error); }

std::string advice_to_open(const std::string& node) {
  return concat({"This user cannot open ", node,
                 ". If it belongs to render or video, join the group and log in again. Otherwise give it to one of "
                 "those with a udev rule."});
}

std::string list_of_telling(const std::vector<Refusal>& refusals) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> named;
  for (const Refusal& refusal : refusals) {
    if (is_telling(refusal) && named.size() < kMostNamed)
      named.push_back(concat({refusal.path, " (", reason_of(refusal), ")"}));
  }
  return join(named, " and ");
}

std::string remedy_for_refusal(const Refusal& refusal, const Vendor* vendor, Sandbox sandbox) {
  return is_node(refusal) ? remedy_for_node(refusal, vendor, sandbox) : remedy_for_file(refusal);
}

std::string remedy_in_container(const Vendor* vendor, const std::string& node) {
  return "If the host has the GPU, start the container with: " +
         (vendor != nullptr ? vendor->container_options : "--device " + shell_word(node));
}

}  // namespace clshim_impl::diagnosis
