// Making a report of platforms and devices, arranging it, and concluding from it.
#include "app/drivers/open.hpp"
#include "app/filter.hpp"

namespace clshim_impl::filter {
namespace {

// ---- This process ----

const Preferences* installed_preferences = nullptr;
const std::vector<Finding>* earlier_findings = nullptr;
std::atomic<const ArrangedReport*> kept_report{nullptr};

PlatformReport describe_observed(const core::Platform& platform) {
  PlatformReport report;
  report.handle = platform.found.id;
  report.name = platform.name;
  report.version = platform.reported_version;
  if (!platform.devices.load()->is_given_up) {
    const auto ask_driver = [&] { report = choice::describe_platform(drivers::routes(), platform.found.id); };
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
      const core::RouteTable& routes = *core::find_route_table(function.id, core::handle_of(platform.handle));
      const core::Support support = routes.support(function.id);
      platform.functions.push_back({support.level, support.note, routes.count_newer_queries(function.id)});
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

namespace {

// ---- Arranging a report ----

constexpr Rank kUnusable = kHidden / 2;  // and above
constexpr Rank kEmpty = kHidden - 1;

bool take_failures(PlatformReport& platform, const PlatformReport& tried) {
  const bool may_be_same_file = platform.file == tried.file || platform.file.empty() || tried.file.empty();
  if (platform.name != tried.name || platform.devices.size() != tried.devices.size() || !may_be_same_file) return false;
  for (std::size_t i = 0; i < platform.devices.size(); ++i) {
    if (tried.devices[i].has_failed()) platform.devices[i].failure = tried.devices[i].failure;
  }
  return true;
}

template <class Item>
void sort_by_rank(std::vector<Item>& items) {
  std::vector<std::int64_t> ranks(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) ranks[i] = static_cast<std::int64_t>(items[i].rank);
  std::vector<Item> sorted;
  for (const std::size_t i : ascending_order(ranks)) sorted.push_back(items[i]);
  items = std::move(sorted);
}

Finding finding_of(std::string_view setting, const choice::Selector& selector, const choice::SelectorFault& fault) {
  const core::Complaint complaint{choice::kExpectedTerm, core::Text({fault.malformed_term.value_or("")})};
  return {{Subject::Kind::setting, setting},
          fault.malformed_term ? Verdict::malformed : Verdict::selects_nothing,
          Step::read,
          {{"value", selector.text},
           {"why", core::describe_malformed(selector.text, complaint)},
           {"devices", fault.devices}}};
}

// False if no selector is in force.
bool apply_selectors(Report& report, const Preferences& preferences) {
  const choice::Selector of_user{preferences.of_user, "CLSHIM_DEVICES"};
  const choice::Selector of_application{preferences.of_application, "the option devices"};
  if (!of_user.text.empty()) {
    const auto fault = choice::rank_devices(report, of_user, of_application);
    if (!fault) return true;
    report.findings.push_back(finding_of(of_user.setting, of_user, *fault));
    report.findings.back().notice = fault->malformed_term ? "It is ignored." : "";
    if (!fault->malformed_term) return true;
  }
  if (of_application.text.empty()) return false;
  // An application's own deny list may well leave no device, and that is no reason to print.
  const auto fault = choice::rank_devices(report, of_application);
  if (fault) report.findings.push_back(finding_of("devices", of_application, *fault));
  return true;
}

}  // namespace

bool mark_failures(Report& report, const std::vector<PlatformReport>& failures) {
  bool has_failure = false;
  for (PlatformReport& platform : report.platforms) {
    for (const PlatformReport& tried : failures) has_failure = take_failures(platform, tried) || has_failure;
  }
  return has_failure;
}

bool arrange(Report& report, const Preferences& preferences) {
  choice::assign_ids(report);
  const bool has_failure = mark_failures(report, preferences.failures);
  const bool selects = apply_selectors(report, preferences);
  if (!selects && !has_failure) return false;

  for (PlatformReport& platform : report.platforms) {
    for (DeviceReport& device : platform.devices) {
      if (device.has_failed()) {
        device.rank = kHidden;
        device.refusal = "in its trial, the driver " + device.failure;
      }
      if (device.rank != kHidden && !device.is_usable()) device.rank += kUnusable;
    }
    sort_by_rank(platform.devices);
    platform.rank = !platform.devices.empty() ? platform.devices[0].rank : selects ? kHidden : kEmpty;
  }
  sort_by_rank(report.platforms);
  return true;
}

}  // namespace clshim_impl::filter

namespace clshim_impl {
namespace {

// ---- The conclusion ----

Relevance relevance_of(const Finding& finding, bool has_found_cause, bool is_bystander) {
  if (weight_of(finding.verdict) == Weight::none || finding.subject.kind == Subject::Kind::layer)
    return Relevance::none;
  if (has_found_cause) return Relevance::failed_with_cause;
  // Mesa is on most machines, whether or not it is meant for them.
  const bool is_idle = is_bystander || finding.verdict == Verdict::no_devices;
  if (is_idle && drivers::vendor_of(finding.subject) == &drivers::kMesa) return Relevance::idle_mesa;
  const bool was_tried = finding.subject.kind == Subject::Kind::driver && finding.step >= Step::load;
  if (!was_tried && weight_of(finding.verdict) != Weight::fatal) return Relevance::not_tried;
  return is_bystander ? Relevance::without_hardware : Relevance::failed;
}

// The finding that best explains why there is no device, or null.
const Finding* main_cause(const std::vector<Finding>& findings, Origin origin) {
  const Finding* cause = nullptr;
  for (const Finding& finding : findings) {
    // A library cannot be the cause if the drivers were opened without one.
    if (finding.subject.kind == Subject::Kind::library && origin == Origin::drivers) continue;
    const Ranking rank = rank_as_cause(finding);
    if (rank.first != Relevance::none && (cause == nullptr || rank > rank_as_cause(*cause))) cause = &finding;
  }
  return cause;
}

}  // namespace

Ranking rank_as_cause(const Finding& finding, bool has_found_cause, bool is_bystander) {
  return {relevance_of(finding, has_found_cause, is_bystander), weight_of(finding.verdict)};
}

Conclusion conclude(Origin origin, std::size_t platforms, std::size_t usable_devices,
                    const std::vector<Finding>& findings) {
  const Finding* const cause = usable_devices == 0 ? main_cause(findings, origin) : nullptr;
  const core::Status status =
      core::status_from_counts(origin, platforms, usable_devices, cause != nullptr ? "the " + clause_of(*cause) : "");
  const bool is_unsafe = cause != nullptr && weight_of(cause->verdict) == Weight::fatal;
  return {is_unsafe ? CLSHIM_STATUS_UNSAFE : status.code, status.sentence.c_str()};
}

std::size_t count_offered(const Report& report) {
  std::size_t count = 0;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) count += device.is_usable() && device.rank != kHidden ? 1 : 0;
  }
  return count;
}

void mention_left_out(const Report& report, Conclusion& conclusion) {
  for (const Finding& finding : report.findings) {
    if (finding.verdict != Verdict::left_out && finding.verdict != Verdict::left_out_elsewhere) continue;
    const std::string clause = printable(clause_of(finding));
    if (!contains(conclusion.summary, clause)) conclusion.summary += concat({" The ", clause, "."});
    conclusion.summary += ' ' + finding.fact("way_back");
  }
}

Conclusion conclude(const Report& report) {
  Conclusion conclusion = conclude(report.origin, report.platforms.size(), count_offered(report), report.findings);
  mention_left_out(report, conclusion);
  return conclusion;
}

}  // namespace clshim_impl
