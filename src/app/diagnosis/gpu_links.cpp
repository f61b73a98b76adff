#include "app/diagnosis/gpu_links.hpp"

#include <algorithm>

#include "app/diagnosis/installing.hpp"
#include "app/findings/words.hpp"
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
  std::vector<Subject> subjects = {finding.subject};
  for (const std::string& hidden : split_list(finding.fact("registrations"), ','))
    subjects.emplace_back(Subject::Kind::driver, hidden);
  for (const Subject& driver : subjects) {
    const Vendor* const vendor = drivers::vendor_of(driver);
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
    const Vendor* const vendor = drivers::vendor_of(explained.finding.subject);
    if (explained.evidence.cure.empty() || vendor == nullptr || !is_meant_for(*vendor, state.gpu)) continue;
    set_broken(state, cause_in_variables(explained.evidence.cure));
    return true;
  }
  return false;
}

void trace_unserved(GpuState& state, const Machine& machine, const std::vector<Explained>& findings) {
  const os::Gpu& gpu = state.gpu;
  const Vendor* const maker = maker_of(gpu);
  if (machine.is_wsl) return set_broken(state, cause_in_wsl());
  if (maker != nullptr && !can_reach(*maker, gpu) && !can_reach(kMesa, gpu)) {
    return set_broken(state, cause_in_kernel_driver(maker, gpu));
  }
  if (blame_finding(state, findings) || blame_variable(state, findings)) return;
  set_broken(state,
             {{}, Link::driver, ", because no OpenCL driver offers a device for it", advice_to_install(gpu, machine)});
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
    // A board's display controller and its neural processor have render nodes too.
    const bool is_other_part = placed.gpu.vendor_id == 0 && placed.devices.empty() && !has_opencl(placed.gpu);
    if (is_other_part) continue;
    GpuState& state = states.emplace_back(GpuState{placed.gpu, {}});
    if (!placed.devices.empty()) {
      trace_served(state, placed, findings);
    } else if (placed.is_unserved()) {
      trace_unserved(state, machine, findings);
    } else {
      state.detail = placed.is_withheld ? "is not given to this system or container" : "has no known OpenCL driver";
    }
  }
  return states;
}

const char* word_for(Link link) {
  constexpr const char* kWords[] = {"", "kernel-driver", "device-node", "driver", "registration", "loader", "variable"};
  return kWords[static_cast<std::size_t>(link)];
}

}  // namespace clshim_impl::diagnosis
