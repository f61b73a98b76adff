// The causes that evidence can show.
#include <algorithm>
#include <cerrno>

#include "diagnosis/diagnosis.hpp"

namespace clshim_impl::diagnosis {
namespace {

// What the check for a cause is given.
struct Situation {
  bool is_of(const Vendor& wanted) const { return vendor == &wanted; }
  bool lists_nothing() const {
    return finding.verdict == Verdict::driver_without_platform || finding.verdict == Verdict::no_devices;
  }

  const Finding& finding;
  const Evidence& evidence;
  const Machine& machine;
  const Vendor* vendor;
};

using Found = std::optional<Cause>;

// ---- Refusals ----

std::string remedy_for_node(const Refusal& refusal, const Vendor* vendor) {
  const std::string& node = refusal.path;
  if (opens_whole_machine(refusal)) {
    return concat({"Do not open up ", node,
                   ", which gives control of the whole machine. Ask the driver's maker for "
                   "a version that does without it."});
  }
  const bool is_withheld = is_missing(refusal) || refusal.error == EPERM;
  if (is_withheld && sandbox() == Sandbox::container) return remedy_in_container(vendor, node);
  if (is_withheld && sandbox() == Sandbox::flatpak) {
    return concat({"Give this Flatpak the permission --device=dri.",
                   node == "/dev/kfd" ? " That covers /dev/kfd from Flatpak 1.18 on." : ""});
  }
  if (refusal.error == EPERM && sandbox() == Sandbox::snap) return "Connect this snap's interface opengl.";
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

// The first few that are telling, such as "/dev/kfd (Permission denied) and /tmp/a (Read-only file system)".
std::string list_of_telling(const std::vector<Refusal>& refusals) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> named;
  for (const Refusal& refusal : refusals) {
    if (is_telling(refusal) && named.size() < kMostNamed)
      named.push_back(concat({refusal.path, " (", reason_of(refusal), ")"}));
  }
  return join(named, " and ");
}

// ---- NVIDIA's kernel modules ----
// The ways in which NVIDIA's kernel modules keep its driver from starting.

constexpr char kUvmNode[] = "/dev/nvidia-uvm";

// The first word such as 580.178.04, or empty.
std::string version_in(const std::string& text) {
  for (const std::string& word : split_list(replace_all(text, "\n", " "), ' ')) {
    if (is_digit(word[0]) && contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos)
      return word;
  }
  return {};
}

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
  return Cause{
      "module-version", Link::kernel_driver,
      concat({", because it has version ", of_library, " and the loaded kernel module has ", of_module}),
      sandbox() == Sandbox::flatpak
          ? kUpdateFlatpak
          : "Restart the machine, which loads the module that came with the update. If the versions still differ, "
            "install one version of both."};
}

Found nvidia_uvm_not_loaded(const Situation& now) {
  if (!now.is_of(kNvidia) || !exists("/proc/driver/nvidia") || !exists("/dev/nvidiactl") || exists(kUvmNode))
    return std::nullopt;
  const bool is_loaded = exists("/sys/module/nvidia_uvm");
  const bool is_container = sandbox() == Sandbox::container;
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

// ---- Files ----
// Causes that lie in the files which a driver needs.

Found missing_compiler(const Situation& now) {
  for (const Refusal& refusal : now.evidence.refusals) {
    const std::string name = missed_library(refusal);
    for (const std::string& pattern : split_list(now.vendor != nullptr ? now.vendor->compilers : "", ' ')) {
      if (!matches_pattern(pattern, name)) continue;
      return Cause{"missing-file", Link::driver, ", because it cannot find " + name,
                   advice_to_supply(name, now.finding.subject)};
    }
  }
  return std::nullopt;
}

// Clang says: unable to execute command: Executable "ld" doesn't exist!
Found missing_program(const Situation& now) {
  const std::string words = now.evidence.last_words + now.finding.fact("build_log");
  const std::string_view after = text_after(words, "Executable \"");
  const std::string program = os::file_name(std::string(after.substr(0, after.find('"'))));
  if (program.empty()) return std::nullopt;
  const bool is_linker = program == "ld" || ends_with(program, "-ld");
  return Cause{"missing-file", Link::driver, concat({", because it cannot find the program ", program}),
               advice_to_install(is_linker ? "the linker ld, from the package binutils" : program) +
                   " Keep its folder in PATH."};
}

Found damaged_cache(const Situation& now) {
  if (!now.evidence.works_with_empty_cache) return std::nullopt;
  const DriverCache& cache = now.evidence.cache;
  Cause cause{"damaged-cache", Link::driver, ", because its own cache is damaged"};
  if (!cache.variable.empty()) {
    // That folder may hold more than the cache.
    cause.remedy = concat({"Point ", cache.variable, " at an empty cache folder."});
  } else if (cache.folder.empty()) {
    cause.remedy = "Move the driver's folder out of your cache folder, which is usually ~/.cache.";
  } else {
    cause.remedy = concat({"To move that cache aside, run: mv -n ", shell_word(cache.folder), " ",
                           shell_word(free_file_name(cache.folder, ".damaged"))});
  }
  return cause;
}

// ---- Other causes, and their order ----
// docs/troubleshooting.md gives the source of each known cause.

Found broken_images(const Situation& now) {
  if (now.finding.step != Step::images) return std::nullopt;
  return Cause{"images", Link::driver, "",
               "Update the driver. Programs are still offered the device, and it may serve those that use no images."};
}

Found hidden_by_variable(const Situation& now) {
  return now.evidence.cure.empty() ? Found() : cause_in_variables(now.evidence);
}

Found nvidia_under_wsl(const Situation& now) {
  return now.machine.is_wsl && now.is_of(kNvidia) ? cause_in_wsl() : Found();
}

Found no_hardware(const Situation& now) {
  if (now.vendor == nullptr || !now.lists_nothing() || !now.machine.has_no_work_for(*now.vendor)) return std::nullopt;
  // A sandbox may hide the GPUs from us too, and then a node that is there and refused outweighs their absence.
  const std::vector<Refusal>& refusals = now.evidence.refusals;
  const bool was_refused = !refusals.empty() && is_telling(refusals[0]) && !is_missing(refusals[0]);
  if (was_refused && now.machine.gpus.empty()) return std::nullopt;
  const bool keeps_remedy = now.is_of(kMesa) || sandbox() != Sandbox::container;
  return Cause{kNoHardware, Link::none, ", because no GPU here needs it",
               keeps_remedy ? "" : remedy_in_container(now.vendor, "")};
}

Found unusable_kernel_driver(const Situation& now) {
  if (now.vendor == nullptr || !now.lists_nothing()) return std::nullopt;
  Found cause;
  for (const os::Gpu& gpu : now.machine.unserved_gpus()) {
    if (!is_meant_for(*now.vendor, gpu)) continue;
    if (can_reach(*now.vendor, gpu)) return std::nullopt;
    cause = cause_in_kernel_driver(now.vendor, gpu);
  }
  return cause;
}

// This one needs no watching, which containers often forbid.
Found container_without_nodes(const Situation& now) {
  const bool is_container = sandbox() == Sandbox::container && !now.machine.is_wsl;
  if (!is_container || now.vendor == nullptr || !now.lists_nothing()) return std::nullopt;
  const std::vector<std::string> nodes = split_list(now.vendor->nodes, ' ');
  const std::string node = nodes.empty() ? "/dev/dri" : nodes[0];
  if (exists(node)) return std::nullopt;
  return Cause{"container", Link::device_node, ", because this container lacks " + node,
               remedy_in_container(now.vendor, node)};
}

Found refused(const Situation& now) {
  const std::vector<Refusal>& refusals = now.evidence.refusals;
  if (refusals.empty() || !is_telling(refusals[0])) return std::nullopt;
  return Cause{"refused", is_node(refusals[0]) ? Link::device_node : Link::driver,
               ", and the system refused it " + list_of_telling(refusals),
               is_node(refusals[0]) ? remedy_for_node(refusals[0], now.vendor) : remedy_for_file(refusals[0])};
}

Found known_only_to_library(const Situation& now) {
  const std::string library = now.finding.fact("only_known_to");
  if (library.empty() || now.lists_nothing()) return std::nullopt;
  return Cause{
      kUnknownCause, Link::driver, "",
      concat({"Update or remove it. Only ", library,
              " knows this driver, so CLSHIM_SKIP_DRIVERS cannot reach it. CLSHIM_DRIVERS=registered leaves it "
              "out."})};
}

Found not_found(const Situation& now) {
  const bool is_library = now.finding.subject.kind == Subject::Kind::library;
  if (is_library && weight_of(now.finding.verdict) == Weight::fatal)
    return Cause{kUnknownCause, Link::loader, "; the fault may be its own, or that of a driver that it loads"};
  // The other verdicts say as much as can be said.
  if (!now.lists_nothing() && now.finding.verdict != Verdict::trial_error) return std::nullopt;
  Cause cause{kUnknownCause, Link::driver, "; the cause was not found"};
  if (now.vendor == nullptr || now.is_of(kMesa)) return cause;
  // A refused node would have been the cause.
  const bool do_nvidias_nodes_open = now.is_of(kNvidia) && now.lists_nothing() && exists(kUvmNode);
  cause.remedy = do_nvidias_nodes_open ? advice_to_reload_uvm()
                 : now.machine.is_wsl
                     ? "Under WSL it needs /dev/dxg, and a current driver for the GPU in Windows itself."
                     : "Check that this version of the driver supports the GPU, and if not, update it.";
  return cause;
}

// We cannot tell the driver's release, so an old GPU is never the cause. It only decides which driver to try next.
void advise_for_dropped_gpus(const Situation& now, Cause& cause) {
  if (now.vendor == nullptr || now.is_of(kMesa) || !now.lists_nothing()) return;
  if (contains(now.finding.subject.library, "legacy")) return;
  std::string advice;
  for (const os::Gpu& gpu : now.machine.unserved_gpus()) {
    if (!is_meant_for(*now.vendor, gpu)) continue;
    if (!is_dropped(gpu) || !can_reach(kMesa, gpu)) return;
    advice = advice_to_install(gpu, now.machine);
  }
  if (advice.empty()) return;
  advice = "If this is a current release, it no longer serves this GPU. " + advice;
  if (cause.word == kUnknownCause || cause.link == Link::kernel_driver) cause.remedy = advice;
  if (cause.word == "container") cause.remedy += ". " + advice;
}

// The first that fits is taken: proof by trial, then what is known of the vendor, then what was watched.
constexpr Found (*kCausesOfFailedTrials[])(const Situation&) = {
    broken_images,
    hidden_by_variable,
    nvidia_under_wsl,
    no_hardware,
    unusable_kernel_driver,
    nvidia_module_of_other_version,
    nvidia_uvm_not_loaded,
    nvidia_uvm_stale,
    container_without_nodes,
    refused,
    missing_compiler,
    missing_program,
    damaged_cache,
    known_only_to_library,
    not_found,
};

// Such as ", which gives it /opt/old/libigc.so.1 in place of /usr/lib/libigc.so.1". It is empty if no file differs.
std::string files_in_the_way(const std::vector<std::string>& sound_files) {
  std::vector<std::string> swaps;
  for (const std::string& sound : sound_files) {
    for (const std::string& folder : split_list(os::variable("LD_LIBRARY_PATH"), ':')) {
      const std::string other = concat({folder, "/", os::file_name(sound)});
      if (!os::is_file(other)) continue;
      if (os::real_path(other) != os::real_path(sound)) swaps.push_back(concat({other, " in place of ", sound}));
      break;
    }
  }
  return swaps.empty() ? "" : ", which gives it " + join(swaps, ", and ");
}

// Where a snap or a Flatpak has the file that lies at `path` on a host, or empty.
std::string copy_in_sandbox(const std::string& path) {
  const std::string below_usr = starts_with(path, "/usr/") ? path.substr(4) : path;
  for (const std::string& copy : {os::variable("SNAP") + path, "/app" + below_usr}) {
    if (os::is_file(copy)) return copy;
  }
  return os::locate_library(os::file_name(path));
}

Found path_of_host(const Situation& now) {
  if (now.finding.verdict != Verdict::missing_file || this_bundle().empty()) return std::nullopt;
  const std::string inside = " inside " + this_bundle();
  const std::string copy = copy_in_sandbox(now.finding.subject.library);
  if (copy.empty())
    return Cause{
        "host-path", Link::registration, inside,
        now.is_of(kNvidia) && sandbox() == Sandbox::flatpak ? kUpdateFlatpak : advice_to_install("the driver")};
  return Cause{"host-path", Link::registration, concat({inside, ", where the driver is ", copy}),
               "Ask the package's maker to register that path. Until then, set CLSHIM_DRIVERS=" + shell_word(copy)};
}

}  // namespace

std::string reason_of(const Refusal& refusal) { return os::error_text(refusal.error); }

std::string advice_to_open(const std::string& node) {
  return concat({"This user cannot open ", node,
                 ". If it belongs to render or video, join the group and log in again. Otherwise give it to one of "
                 "those with a udev rule."});
}

std::string remedy_in_container(const Vendor* vendor, const std::string& node) {
  return "If the host has the GPU, start the container with: " +
         (vendor != nullptr ? vendor->container_options : "--device " + shell_word(node));
}

Cause cause_in_variables(const Evidence& evidence) {
  const std::vector<std::string>& cure = evidence.cure;
  const std::string name = cure[0].substr(0, cure[0].find('='));
  const bool steers_linker = cache::kind_of_variable(name) == cache::VariableKind::steers_linker;
  if (name != cure[0]) {
    const char* const lack =
        steers_linker ? " does not lead to a library beside the driver" : " does not name the GPU's driver";
    return {"variable", Link::variable, concat({", because ", name, lack}),
            advice_to_set(name, text_after(cure[0], "="))};
  }
  std::vector<std::string> settings;
  settings.reserve(cure.size());
  for (const std::string& one : cure) settings.push_back(concat({one, "=\"", os::variable(one.c_str()), "\""}));
  const std::string named = join(settings, " and ");
  const std::string remedy = concat({"Unset ", join(cure, " and "), "."});
  if (steers_linker) {
    const std::string files = name == "LD_LIBRARY_PATH" ? files_in_the_way(evidence.files_after_cure) : "";
    return {"variable", Link::variable, concat({", because of ", named, files}), remedy};
  }
  const char* const hides = cure.size() == 1 ? " hides" : " hide";
  return {"variable", Link::variable, concat({", because ", named, hides, " a device"}), remedy};
}

Cause cause_in_kernel_driver(const Vendor* vendor, const os::Gpu& gpu) {
  const std::string& holder = gpu.kernel_driver;
  Cause cause{"kernel-driver", Link::kernel_driver};
  cause.text = holder.empty()
                   ? ", because no kernel driver holds the GPU"
                   : concat({", because the GPU is held by ", holder, ", which its OpenCL driver cannot use"});
  if (holder == "vfio-pci" || holder == "pci-stub") {
    cause.remedy =
        concat({"It is set aside for a virtual machine. Take it out of the options of ", holder, ", and restart."});
  } else {
    const bool is_known = vendor != nullptr && os::kFamily != os::Family::windows;
    cause.remedy = is_known ? vendor->install_kernel_driver : "Install the graphics driver of the GPU's maker.";
  }
  return cause;
}

Cause cause_in_wsl() {
  return {"wsl", Link::driver, ", because this is WSL, where only a driver that is made for it reaches the GPU",
          "NVIDIA has no OpenCL for WSL, so reinstalling does not help: use the Windows build of the program, or PoCL. "
          "Intel and AMD have packages for WSL."};
}

Cause find_cause(const Finding& finding, const Evidence& evidence, const Machine& machine) {
  const Situation now{finding, evidence, machine, drivers::vendor_of(finding.subject)};
  if (!is_failed_trial(finding) && weight_of(finding.verdict) != Weight::fatal)
    return path_of_host(now).value_or(Cause());
  for (const auto check : kCausesOfFailedTrials) {
    Found cause = check(now);
    if (!cause) continue;
    advise_for_dropped_gpus(now, *cause);
    return *cause;
  }
  return {};
}

}  // namespace clshim_impl::diagnosis
