// clshim_report as a view of a Report.
#include <algorithm>
#include <deque>
#include <memory>

#include "api/loader.hpp"
#include "base/text.hpp"
#include "os/host_state.hpp"
#include "report/diagnosis.hpp"
#include "report/load_log.hpp"

namespace clshim_core::api {
namespace {

// Owns everything that the C structs point to.
class ReportView : public clshim_report {
 public:
  explicit ReportView(const report::Diagnosis& diagnosis) : clshim_report{} {
    const Report& report = diagnosis.report;
    status = diagnosis.conclusion.status;
    summary = text(diagnosis.conclusion.summary);
    source = report::word_of(report.origin);
    library = text(report.library);
    finding_count = report.findings.size();
    findings = list<clshim_finding>(report.findings, [&](const Finding& f, std::size_t /*index*/) {
      return clshim_finding{
          report::word_of(f.subject.kind), text(report::name_of(f.subject)), text(f.subject.file),
          report::word_of(f.verdict),      report::word_of(f.step),          text(report::detail_of(f)),
          text(report::remedy_of(f))};
    });
    platform_count = report.platforms.size();
    platforms = list<clshim_platform_report>(
        report.platforms, [&](const PlatformReport& p, std::size_t /*index*/) { return view_of(p); });
  }

 private:
  clshim_platform_report view_of(const PlatformReport& platform) {
    const cl_long age = std::max<cl_long>(0, os::seconds_now() - platform.seen_at);
    const auto device = [&](const DeviceReport& d, std::size_t /*index*/) {
      return clshim_device_report{text(d.name),
                                  text(d.vendor),
                                  text(d.version),
                                  text(d.driver_version),
                                  d.type,
                                  d.api_version,
                                  d.usable ? cl_bool{CL_TRUE} : cl_bool{CL_FALSE},
                                  age};
    };
    const auto function = [&](const Support& support, std::size_t index) {
      const Function& f = kFunctions[index];
      return clshim_function_report{f.name(), f.is_core() ? text(version_text(f.since)) : f.extension(), support.level,
                                    report::text_of(support.note)};
    };
    return {text(platform.name),
            text(platform.vendor),
            text(platform.version),
            platform.devices.size(),
            list<clshim_device_report>(platform.devices, device),
            platform.functions.size(),
            list<clshim_function_report>(platform.functions, function)};
  }

  const char* text(std::string_view value) {
    return value.empty() ? "" : texts_.emplace_back(valid_utf8(value)).c_str();
  }

  // Arrays hold pointers, so that the structs can grow.
  template <class View, class Item, class Convert>
  const View* const* list(const std::vector<Item>& items, Convert convert) {
    const auto views = std::make_shared<std::vector<View>>(items.size());
    const auto pointers = std::make_shared<std::vector<const View*>>(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) (*pointers)[i] = &((*views)[i] = convert(items[i], i));
    arrays_.insert(arrays_.end(), {views, pointers});
    return pointers->data();
  }

  std::deque<std::string> texts_;
  std::vector<std::shared_ptr<void>> arrays_;
};

report::Diagnosis loaded_report() {
  report::Diagnosis loaded{{}, {status(), summary()}};
  std::optional<Report> whole = load() ? dispatch::describe() : std::nullopt;
  if (!whole) return loaded;
  dispatch::add_functions(*whole);
  loaded.report = std::move(*whole);
  if (dispatch::state().process != os::process_id() && !loaded.report.platforms.empty()) {
    loaded.report.findings.push_back({{Subject::Kind::process, "fork"}, Verdict::forked});
  }
  return loaded;
}

report::Diagnosis report_without_loading(clshim_report_kind kind) {
  report::LogListener listener;
  Journal journal(&listener);
  const Settings settings = current_settings(journal);
  if (settings.disable) {
    return {{Origin::none, "", journal.findings, {}},
            {CLSHIM_STATUS_DISABLED, report::summary_of(CLSHIM_STATUS_DISABLED)}};
  }
  const Candidates candidates = discovery::find_candidates(settings, own_code(), journal);
  return kind == CLSHIM_REPORT_DIAGNOSIS ? report::diagnose(settings, candidates, journal)
                                         : report::last_seen(settings, candidates);
}

}  // namespace
}  // namespace clshim_core::api

const clshim_report* clshim_create_report(clshim_report_kind kind) try {
  using namespace clshim_core::api;
  const clshim_core::os::Uncancellable uncancellable;
  if (kind == CLSHIM_REPORT_LOADED) return new ReportView(loaded_report());
  if (kind == CLSHIM_REPORT_DIAGNOSIS || kind == CLSHIM_REPORT_LAST_SEEN) {
    return new ReportView(report_without_loading(kind));
  }
  return nullptr;
} catch (const std::exception&) {
  return nullptr;
}

void clshim_free_report(const clshim_report* report) {
  delete static_cast<const clshim_core::api::ReportView*>(report);
}
