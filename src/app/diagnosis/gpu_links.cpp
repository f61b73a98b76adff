#include "app/diagnosis/gpu_links.hpp"

#include <algorithm>

#include "app/findings/words.hpp"
#include "app/os/system.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

// The link that a finding shows to be broken, if its driver is meant for a GPU that no program gets.
Link link_of(const Explained& explained) {
  const Finding& finding = explained.finding;
  if (!explained.cause.word.empty()) return explained.cause.link;
  if (finding.verdict == Verdict::skipped || finding.verdict == Verdict::hides) return Link::variable;
  if (finding.verdict == Verdict::unseen) return Link::loader;
  if (weight_of(finding.verdict) == Weight::none) return Link::none;
  const bool is_of_registration =
      finding.step == Step::read || finding.step == Step::register_driver || finding.verdict == Verdict::missing_file;
  return is_of_registration ? Link::registration : Link::driver;
}

// The vendor of the driver that the finding is about, or of one that it hides, if that driver is meant for the GPU.
const Vendor* vendor_for(const os::Gpu& gpu, const Finding& finding) {
  std::vector<Subject> drivers = {finding.subject};
  for (const std::string& hidden : split_list(finding.fact("registrations"), ','))
    drivers.emplace_back(Subject::Kind::driver, hidden);
  for (const Subject& driver : drivers) {
    const Vendor* const vendor = vendor_of(driver);
    // Mesa is on most machines, so its merely being there explains nothing.
    const bool is_idle_mesa = vendor == &kMesa && !is_failed_trial(finding);
    if (vendor != nullptr && is_meant_for(*vendor, gpu) && !is_idle_mesa) return vendor;
  }
  return nullptr;
}

// How well a finding explains the GPU. 0 is not at all.
int fit_of(const Explained& explained, const os::Gpu& gpu) {
  const Vendor* const vendor = vendor_for(gpu, explained.finding);
  if (vendor == nullptr || link_of(explained) == Link::none) return 0;
  if (vendor != &kMesa) return explained.finding.verdict == Verdict::hides ? 2 : 3;
  return explained.cause.word != kUnknownCause ? 1 : 0;
}

void set_broken(GpuState& state, const Cause& cause) {
  state.broken = cause.link;
  state.detail = "is not used" + cause.text;
  state.remedy = cause.remedy;
}

bool blame_finding(GpuState& state, const std::vector<Explained>& findings) {
  const auto best = std::max_element(findings.begin(), findings.end(), [&](const auto& a, const auto& b) {
    return fit_of(a, state.gpu) < fit_of(b, state.gpu);
  });
  if (best == findings.end() || fit_of(*best, state.gpu) == 0) return false;
  const Subject& subject = best->finding.subject;
  const std::string clause = concat({": the ", word_of(subject.kind), " ", name_of(subject), " ", best->detail()});
  set_broken(state, {{}, link_of(*best), clause, best->remedy()});
  state.has_finding = true;
  return true;
}

bool blame_variable(GpuState& state, const std::vector<Explained>& findings) {
  for (const Explained& explained : findings) {
    const Vendor* const vendor = vendor_of(explained.finding.subject);
    if (explained.evidence.cure.empty() || vendor == nullptr || !is_meant_for(*vendor, state.gpu)) continue;
    set_broken(state, cause_in_variables(explained.evidence.cure));
    return true;
  }
  return false;
}

Cause lack_of_driver(const os::Gpu& gpu) {
  const Vendor* const vendor = vendor_of(gpu);
  Cause cause{{}, Link::driver, ", because no OpenCL driver offers a device for it"};
  const bool is_known = vendor != nullptr && os::kFamily != os::Family::windows;
  cause.remedy = is_known ? vendor->install_driver : "Install the GPU's driver from its maker, with OpenCL.";
  const std::string mesa_driver = mesa_driver_for(gpu);
  if (!mesa_driver.empty()) cause.remedy += " Mesa's driver needs RUSTICL_ENABLE=" + mesa_driver;
  return cause;
}

void trace_unserved(GpuState& state, const Machine& machine, const std::vector<Explained>& findings) {
  const os::Gpu& gpu = state.gpu;
  const Vendor* const vendor = vendor_of(gpu);
  const bool is_out_of_reach = vendor != nullptr ? !can_reach(*vendor, gpu) && !can_reach(kMesa, gpu)
                                                 : gpu.kernel_driver.empty() || gpu.kernel_driver == "vfio-pci";
  if (machine.is_wsl) return set_broken(state, cause_in_wsl());
  if (is_out_of_reach) return set_broken(state, cause_in_kernel_driver(vendor, gpu));
  if (!blame_finding(state, findings) && !blame_variable(state, findings)) set_broken(state, lack_of_driver(gpu));
}

void trace_served(GpuState& state, const PlacedGpu& placed, const std::vector<Explained>& findings) {
  for (const DeviceReport* device : placed.devices) state.device_ids.push_back(device->id);
  state.detail = "is the device " + join(state.device_ids, ", and ");
  const auto is_offered = [](const DeviceReport* device) { return device->is_usable() && device->rank != kHidden; };
  if (std::any_of(placed.devices.begin(), placed.devices.end(), is_offered)) return;
  const DeviceReport& device = *placed.devices[0];
  if (device.rank == kHidden && !device.has_failed()) {
    set_broken(state, {{}, Link::variable, ", because " + device.refusal, "To use it, change the variable."});
  } else if (!blame_finding(state, findings)) {
    set_broken(state, {{}, Link::driver, concat({", because its device ", device.id, " is not usable"}), ""});
  }
}

}  // namespace

std::vector<GpuState> trace_gpus(const Machine& machine, const std::vector<Explained>& findings) {
  std::vector<GpuState> states;
  for (const PlacedGpu& placed : machine.gpus) {
    GpuState& state = states.emplace_back(GpuState{placed.gpu, {}});
    if (!placed.devices.empty()) {
      trace_served(state, placed, findings);
    } else if (is_only_for_display(placed.gpu)) {
      state.detail = "only drives a screen, and has no OpenCL";
    } else {
      trace_unserved(state, machine, findings);
    }
  }
  return states;
}

const char* word_for(Link link) {
  constexpr const char* kWords[] = {"", "kernel-driver", "device-node", "driver", "registration", "loader", "variable"};
  return kWords[static_cast<std::size_t>(link)];
}

}  // namespace clshim_impl::diagnosis
