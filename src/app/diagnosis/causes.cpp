// docs/troubleshooting.md gives the source of each known cause.
#include "app/diagnosis/causes.hpp"

#include <algorithm>
#include <cerrno>

#include "app/diagnosis/installing.hpp"
#include "app/diagnosis/refusal_words.hpp"
#include "app/diagnosis/shell_word.hpp"
#include "app/diagnosis/situation.hpp"
#include "app/findings/words.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

Found broken_images(const Situation& now) {
  if (now.finding.step != Step::images) return std::nullopt;
  return Cause{"images", Link::driver, "",
               "Update the driver. Programs are still offered the device, and it may serve those that use no images."};
}

Found hidden_by_variable(const Situation& now) {
  return now.evidence.cure.empty() ? Found() : cause_in_variables(now.evidence.cure);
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
  const bool keeps_remedy = now.is_of(kMesa) || now.machine.sandbox != Sandbox::container;
  return Cause{kNoHardware, Link::none, ", because no GPU here needs it",
               keeps_remedy ? "" : remedy_in_container(now.vendor, "")};
}

// A node that is refused comes first, since any driver needs it.
Found dropped_by_maker(const Situation& now) {
  if (now.vendor == nullptr || now.is_of(kMesa) || contains(now.finding.subject.library, "legacy")) return std::nullopt;
  const std::vector<Refusal>& refusals = now.evidence.refusals;
  if (!refusals.empty() && is_node(refusals[0]) && refusals[0].error == EACCES) return std::nullopt;
  Found cause;
  for (const os::Gpu& gpu : now.machine.unserved_gpus()) {
    if (!is_meant_for(*now.vendor, gpu)) continue;
    if (!is_dropped(gpu) || !can_reach(kMesa, gpu)) return std::nullopt;
    cause = Cause{"dropped", Link::driver, ", and its maker's current releases no longer serve this GPU",
                  advice_to_install(gpu, now.machine)};
  }
  return now.lists_nothing() ? cause : std::nullopt;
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
  const bool is_container = now.machine.sandbox == Sandbox::container && !now.machine.is_wsl;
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
               remedy_for_refusal(refusals[0], now.vendor, now.machine.sandbox)};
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
  // NVIDIA's driver looks for many optional files, and a refused node would have been the cause.
  const bool do_nvidias_nodes_open = now.is_of(kNvidia) && now.lists_nothing() && exists("/dev/nvidia-uvm");
  const bool is_idle_mesa = now.is_of(kMesa) && now.lists_nothing();
  if (do_nvidias_nodes_open) {
    cause.remedy = advice_to_reload_uvm();
  } else if (!is_idle_mesa) {
    cause.remedy = advice_on_missing_files(now);
  }
  if (!cause.remedy.empty() || now.vendor == nullptr || now.is_of(kMesa)) return cause;
  cause.remedy = now.machine.is_wsl ? "Under WSL it needs /dev/dxg, and a current driver for the GPU in Windows itself."
                                    : "Check that this version of the driver supports the GPU, and if not, update it.";
  return cause;
}

// The first that fits is taken: proof by trial, then what is known of the vendor, then what was watched.
constexpr Found (*kCausesOfFailedTrials[])(const Situation&) = {
    broken_images,
    hidden_by_variable,
    nvidia_under_wsl,
    no_hardware,
    dropped_by_maker,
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

// Where a snap or a Flatpak has the file that lies at `path` on a host, or empty.
std::string copy_in_sandbox(const std::string& path) {
  const std::string below_usr = starts_with(path, "/usr/") ? path.substr(4) : path;
  for (const std::string& copy : {os::variable("SNAP") + path, "/app" + below_usr}) {
    if (os::file_info(copy).kind == os::FileKind::regular) return copy;
  }
  return os::locate_library(os::file_name(path));
}

Found path_of_host(const Situation& now) {
  const Sandbox sandbox = now.machine.sandbox;
  if (now.finding.verdict != Verdict::missing_file || (sandbox != Sandbox::snap && sandbox != Sandbox::flatpak))
    return std::nullopt;
  const std::string inside = sandbox == Sandbox::snap ? " inside this snap" : " inside this Flatpak";
  const std::string copy = copy_in_sandbox(now.finding.subject.library);
  if (copy.empty()) {
    return Cause{"host-path", Link::registration, inside,
                 "The host's drivers cannot be reached from here. Install the package's extension for your GPU, or "
                 "ask its maker to include the driver."};
  }
  return Cause{"host-path", Link::registration, concat({inside, ", where the driver is ", copy}),
               "Ask the package's maker to register that path. Until then, set CLSHIM_DRIVERS=" + shell_word(copy)};
}

}  // namespace

Cause cause_in_variables(const std::vector<std::string>& cure) {
  if (contains(cure[0], "=")) {
    const std::string name = cure[0].substr(0, cure[0].find('='));
    return {"variable", Link::variable, concat({", because ", name, " does not name the GPU's driver"}),
            concat({"Set ", name, "=", shell_word(cure[0].substr(name.size() + 1))})};
  }
  std::vector<std::string> settings;
  settings.reserve(cure.size());
  for (const std::string& name : cure) settings.push_back(concat({name, "=\"", os::variable(name.c_str()), "\""}));
  return {"variable", Link::variable,
          concat({", because ", join(settings, " and "), cure.size() == 1 ? " hides" : " hide", " a device"}),
          concat({"Unset ", join(cure, " and "), "."})};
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
    if (Found cause = check(now)) return *cause;
  }
  return {};
}

}  // namespace clshim_impl::diagnosis
