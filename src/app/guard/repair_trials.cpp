
#include <algorithm>

#include "app/guard/trials.hpp"

namespace clshim_impl::guard {
namespace {

constexpr char kAdviceToRegister[] = "If the driver is sound, register it. clshim-probe says how.";

struct ListedDevice {
  const PlatformReport& platform;
  const DeviceReport& device;

  bool is_like(const ListedDevice& other) const {
    return platform.name == other.platform.name && device.name == other.device.name;
  }
};

std::vector<ListedDevice> devices_in(const Report& report) {
  std::vector<ListedDevice> devices;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) devices.push_back({platform, device});
  }
  return devices;
}

bool is_served(const drivers::Vendor& vendor, const Report& report) {
  const std::vector<ListedDevice> devices = devices_in(report);
  return std::any_of(devices.begin(), devices.end(), [&](const ListedDevice& one) {
    return one.device.is_gpu() && drivers::is_maker(vendor, one.device.vendor);
  });
}

// A second copy of a driver lists the same devices again, which is no gain.
bool adds_a_device(const Report& before, const Report& after) {
  const std::vector<ListedDevice> known = devices_in(before);
  const std::vector<ListedDevice> listed = devices_in(after);
  return std::any_of(listed.begin(), listed.end(), [&](const ListedDevice& one) {
    const auto worked = [&](const ListedDevice& earlier) { return earlier.is_like(one) && earlier.device.is_usable(); };
    return one.device.is_usable() && std::none_of(known.begin(), known.end(), worked);
  });
}

bool ends_badly(const Report& report) {
  return std::any_of(report.findings.begin(), report.findings.end(), [](const Finding& finding) {
    return finding.verdict == Verdict::crash_at_exit || finding.verdict == Verdict::hang_at_exit;
  });
}

// How the repair would leave a program worse off, or empty.
std::string harm_done(const Report& before, const Outcome& after) {
  if (after.fault) return "its trial " + detail_of(*after.fault);
  if (ends_badly(after.report) && !ends_badly(before)) return "its trial crashed or hung at exit";
  const std::vector<ListedDevice> known = devices_in(before);
  const std::vector<ListedDevice> listed = devices_in(after.report);
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (i == listed.size() || !listed[i].is_like(known[i]))
      return concat({"without that loader, the device ", known[i].device.name, " would lose its place"});
  }
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const bool had_failed = i < known.size() && known[i].device.has_failed();
    if (listed[i].device.has_failed() && !had_failed) return "in its trial, a driver " + listed[i].device.failure;
  }
  return {};
}

// The same platforms in the same order, with their drivers opened directly.
Candidates without_library(Candidates candidates, const Report& report) {
  candidates.libraries.clear();
  candidates.repairs.clear();
  for (std::size_t i = 0; i < report.platforms.size(); ++i) {
    const PlatformReport& platform = report.platforms[i];
    if (!platform.devices.empty()) candidates.repaired_at = i + 1;
    // The library may have folders of its own.
    const auto is_it = [&](const Subject& driver) {
      return os::real_path(driver.file) == os::real_path(platform.file);
    };
    if (report.origin == Origin::library && !platform.file.empty() &&
        std::none_of(candidates.drivers.begin(), candidates.drivers.end(), is_it)) {
      candidates.drivers.emplace_back(Subject::Kind::driver, platform.file, platform.file, platform.file);
    }
  }
  return candidates;
}

Candidates with_repair(Candidates candidates, const Subject& repair) {
  const auto is_it = [&](const Subject& driver) { return driver.name == repair.name; };
  const auto unrepaired = std::find_if(candidates.drivers.begin(), candidates.drivers.end(), is_it);
  (unrepaired != candidates.drivers.end() ? *unrepaired : candidates.drivers.emplace_back()) = repair;
  return candidates;
}

class Decider {
 public:
  Decider(const Candidates& candidates, const Trials& trials, RepairDecision& decision)
      : plain_(candidates), trials_(trials), decision_(decision) {}

  void run() {
    decision_.candidates = plain_;
    const bool has_baseline = try_without_repairs();
    direct_ = without_library(plain_, decision_.report);
    // Another library's libOpenCL would not know the added platforms, and a tracer would lose its calls.
    const bool keeps_library = !devices_in(decision_.report).empty() && drivers::is_library_in_use(plain_);
    for (const Subject& repair : plain_.repairs) {
      if (drivers::is_unregistered(repair) && is_served(*drivers::vendor_of(repair), decision_.report)) continue;
      decision_.needed.push_back(repair);
      if (!has_baseline) {
        refuse(repair, why_untried_, kAdviceToRegister);
      } else if (keeps_library) {
        refuse(repair, "another library of this program uses that loader", kAdviceToRegister);
      } else {
        try_repair(repair);
      }
    }
  }

 private:
  // Null if it could not be run.
  const Outcome* try_set(const Candidates& set, bool lingers) {
    outcomes_ = trials_.with({last_step_, lingers, true}).run({set}, set.drivers);
    why_untried_ =
        outcomes_[0].helper_fault ? "no helper program runs, so it cannot be tried" : "it could not be tried now";
    return outcomes_[0].was_tried ? outcomes_.data() : nullptr;
  }

  // What the program would get anyway. A driver that dies in a kernel may be one that the program never uses.
  bool try_without_repairs() {
    if (plain_.libraries.empty() && plain_.drivers.empty()) return true;
    const Outcome* outcome = try_set(plain_, false);
    if (outcome != nullptr && outcome->fault && outcome->fault->step >= Step::create_context) {
      last_step_ = Step::list_devices;
      outcome = try_set(plain_, false);
    }
    if (outcome == nullptr) return false;
    if (outcome->fault) why_untried_ = "the other drivers fail their trial even without it";
    decision_.report = outcome->report;
    return !outcome->fault;
  }

  void try_repair(const Subject& repair) {
    Candidates set = with_repair(direct_, repair);
    const Outcome* const outcome = try_set(set, true);
    if (outcome == nullptr) return refuse(repair, why_untried_, kAdviceToRegister);
    if (const std::string harm = harm_done(decision_.report, *outcome); !harm.empty()) {
      return refuse(repair, harm, "None is needed unless you want this driver. In that case, update or reinstall it.");
    }
    if (!adds_a_device(decision_.report, outcome->report)) return;
    decision_.candidates = direct_ = std::move(set);
    decision_.report = outcome->report;
    if (const auto finding = drivers::repair_finding(repair)) decision_.findings.push_back(*finding);
  }

  void refuse(const Subject& repair, std::string_view reason, const char* advice) {
    decision_.findings.push_back(drivers::refusal_of_repair(repair, reason, advice));
  }

  const Candidates& plain_;
  const Trials& trials_;
  RepairDecision& decision_;
  Candidates direct_;           // with the repairs that have passed so far
  Step last_step_ = Step::run;  // for the drivers that need no repair
  std::vector<Outcome> outcomes_;
  const char* why_untried_ = "";
};

}  // namespace

std::unique_ptr<RepairDecision> decide_repairs(const Candidates& candidates, const Trials& trials) {
  auto decision = std::make_unique<RepairDecision>();
  Decider(candidates, trials, *decision).run();
  return decision;
}

std::vector<Finding> refuse_repairs(const Candidates& candidates) {
  std::vector<Finding> findings;
  findings.reserve(candidates.repairs.size());
  for (const Subject& repair : candidates.repairs) {
    findings.push_back(
        drivers::refusal_of_repair(repair, "there is no cache folder, which its trial needs", kAdviceToRegister));
  }
  return findings;
}

}  // namespace clshim_impl::guard
