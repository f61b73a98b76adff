// clshim_report as a view of a Report.
#include <deque>
#include <memory>

#include "api/loader.hpp"
#include "base/text.hpp"
#include "discovery/diagnosis.hpp"

namespace clshim::api {
namespace {

// Owns everything that the C structs point to.
class ReportView : public clshim_report {
 public:
  explicit ReportView(const Report& report) : clshim_report{} {
    status = report.status;
    summary = text(report.summary);
    source = text(report.source);
    library = text(report.library);
    finding_count = report.findings.size();
    findings = list<clshim_finding>(report.findings, [&](const Finding& f, std::size_t /*index*/) {
      return clshim_finding{text(f.kind), text(f.subject), text(f.file),  text(f.verdict),
                            text(f.step), text(f.detail),  text(f.remedy)};
    });
    platform_count = report.platforms.size();
    platforms = list<clshim_platform_report>(
        report.platforms, [&](const PlatformReport& p, std::size_t /*index*/) { return view_of(p); });
  }

 private:
  clshim_platform_report view_of(const PlatformReport& platform) {
    const cl_long age = std::max<cl_long>(0, seconds_now() - platform.seen_at);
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
      return clshim_function_report{f.name, f.extension.empty() ? text(version_text(f.since)) : text(f.extension),
                                    support.level, text(support.note)};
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

Report loaded_report() {
  const Loaded& loaded = load();
  if (loaded.machine == nullptr) return {loaded.status, loaded.summary, "none", "", {}, {}};
  Report report = *loaded.report;
  dispatch::add_functions(*loaded.machine, report);
  if (loaded.process != os::process_id() && !report.platforms.empty()) {
    report.findings.push_back({"process", "fork", "", "forked", "",
                               "copied drivers that had started, and most stop working then",
                               "Make the first OpenCL call after the fork, or start workers with exec."});
  }
  return report;
}

Report report_without_loading(clshim_report_kind kind) {
  Report report;
  const Settings settings = current_settings(report.findings);
  if (settings.disable) {
    report.status = CLSHIM_STATUS_DISABLED;
    conclude(report);
    return report;
  }
  const Candidates candidates = discovery::find_candidates(settings, self(), report.findings);
  return kind == CLSHIM_REPORT_DIAGNOSIS ? discovery::diagnose(settings, candidates, report.findings)
                                         : discovery::last_seen(settings, candidates);
}

}  // namespace
}  // namespace clshim::api

const clshim_report* clshim_create_report(clshim_report_kind kind) try {
  using namespace clshim::api;
  if (kind == CLSHIM_REPORT_LOADED) return new ReportView(loaded_report());
  if (kind == CLSHIM_REPORT_DIAGNOSIS || kind == CLSHIM_REPORT_LAST_SEEN) {
    return new ReportView(report_without_loading(kind));
  }
  return nullptr;
} catch (const std::exception&) {
  return nullptr;
}

void clshim_free_report(const clshim_report* report) { delete static_cast<const clshim::api::ReportView*>(report); }
