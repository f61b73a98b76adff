#include "app/filter/loaded_report.hpp"

#include "app/drivers/installed.hpp"
#include "app/drivers/routes.hpp"
#include "app/os/host_state.hpp"
#include "app/os/system.hpp"
#include "core/owner.hpp"
#include "kit/exceptions.hpp"

namespace clshim_impl::choice {
namespace {

const Preferences* installed_preferences = nullptr;
const std::vector<Finding>* earlier_findings = nullptr;
std::atomic<const ArrangedReport*> kept_report{nullptr};

PlatformReport describe_observed(const core::Platform& platform) {
  PlatformReport report;
  report.handle = platform.found.id;
  report.name = platform.name;
  report.version = platform.reported_version;
  if (!platform.devices.load()->is_given_up) {
    const auto ask_driver = [&] { report = describe_platform(drivers::routes(), platform.found.id); };
    drivers::installed_observer().survives_step(Step::list_devices, drivers::subject_of(platform), ask_driver);
  }
  report.seen_at = os::seconds_now();
  return report;
}

}  // namespace

std::optional<Report> describe_loaded() {
  const core::Loaded& loaded = core::loaded();
  Journal journal;
  Report report{{}, loaded.source.origin, loaded.source.file.c_str()};
  for (const auto& platform : loaded.platforms) {
    if (core::list_devices(*platform) == nullptr) return std::nullopt;
    drivers::report_on_devices(*platform, journal);
    report.platforms.push_back(describe_observed(*platform));
  }
  report.findings = std::move(journal.findings);
  return report;
}

void add_functions(Report& report) {
  for (PlatformReport& platform : report.platforms) {
    for (const Function& function : kFunctions) {
      const core::Support support =
          core::find_driver(function.id, core::handle_of(platform.handle))->support(function.id);
      platform.functions.push_back({support.level, support.note});
    }
  }
}

void set_up_filter(const Preferences& preferences, const std::vector<Finding>& findings_of_loading) {
  installed_preferences = &preferences;
  earlier_findings = &findings_of_loading;
}

bool has_preferences() { return !installed_preferences->is_empty(); }

const ArrangedReport* arranged_report() try {
  if (const ArrangedReport* known = kept_report) return known;
  const os::HostState host_state;
  const core::MemoryWatch memory;
  std::optional<Report> described = describe_loaded();
  if (!described || memory.has_run_out()) return kept_report;
  auto made = std::make_unique<ArrangedReport>(ArrangedReport{std::move(*described)});
  std::vector<Finding>& findings = made->report.findings;
  findings.insert(findings.begin(), earlier_findings->begin(), earlier_findings->end());
  const std::size_t before_selector = findings.size();
  made->is_filtered = arrange(made->report, *installed_preferences);
  const ArrangedReport* sooner = nullptr;
  if (!kept_report.compare_exchange_strong(sooner, made.get())) return sooner;
  const ArrangedReport* const kept = made.release();
  for (std::size_t i = before_selector; i < findings.size(); ++i) drivers::installed_observer().on_finding(findings[i]);
  return kept;
} catch (const std::exception&) {
  note_caught_exception();
  return kept_report;
}

}  // namespace clshim_impl::choice
