// The ways in which NVIDIA's kernel modules keep its driver from starting.
#include <algorithm>
#include <cerrno>

#include "app/diagnosis/situation.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

constexpr char kUvmNode[] = "/dev/nvidia-uvm";

// The first word such as 580.178.04, or empty.
std::string version_in(const std::string& text) {
  for (const std::string& word : split_list(replace_all(text, "\n", " "), ' ')) {
    if (is_digit(word[0]) && contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos)
      return word;
  }
  return {};
}

}  // namespace

std::string advice_to_reload_uvm() {
  return "Restart the machine. Or close the programs that use the GPU, then run: "
         "sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm";
}

Found nvidia_module_of_other_version(const Situation& now) {
  if (!now.is_of(kNvidia)) return std::nullopt;
  const std::string library_file = os::file_name(os::real_library_file(now.finding.subject.library));
  const std::string of_library = version_in(replace_all(library_file, ".so.", " "));
  const std::string of_module = version_in(text_of_file("/proc/driver/nvidia/version"));
  if (of_library.empty() || of_module.empty() || of_library == of_module) return std::nullopt;
  return Cause{"module-version", Link::kernel_driver,
               concat({", because it has version ", of_library, " and the loaded kernel module has ", of_module}),
               "Restart the machine, which loads the module that came with the update. If the versions still differ, "
               "install one version of both."};
}

Found nvidia_uvm_not_loaded(const Situation& now) {
  if (!now.is_of(kNvidia) || !exists("/proc/driver/nvidia") || !exists("/dev/nvidiactl") || exists(kUvmNode))
    return std::nullopt;
  const bool is_loaded = exists("/sys/module/nvidia_uvm");
  const bool is_container = now.machine.sandbox == Sandbox::container;
  if (is_loaded && is_container) return std::nullopt;
  return Cause{"uvm-missing", is_loaded ? Link::device_node : Link::kernel_driver,
               is_loaded ? ", because /dev/nvidia-uvm has not been made"
                         : ", because the kernel module nvidia_uvm is not loaded",
               concat({is_container ? "On the host, before the container starts, run: " : "Run: ",
                       "sudo nvidia-modprobe -u -c=0"})};
}

Found nvidia_uvm_stale(const Situation& now) {
  const auto is_dead = [](const Refusal& refusal) { return refusal.path == kUvmNode && refusal.error == EIO; };
  if (std::none_of(now.evidence.refusals.begin(), now.evidence.refusals.end(), is_dead)) return std::nullopt;
  return Cause{"uvm-stale", Link::kernel_driver,
               ", because /dev/nvidia-uvm gives input/output errors, as it may after a suspend",
               advice_to_reload_uvm()};
}

}  // namespace clshim_impl::diagnosis
