// clshim_report as a view of a Report.
#include <clshim/clshim.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "app/start.hpp"
#include "diagnosis/diagnosis.hpp"

namespace clshim_impl::app {
namespace {

// The IDs of the other platforms' devices at the same PCI address or, failing that, with the same UUID.
std::string same_hardware(const PlatformReport& own, const DeviceReport& device, const Report& whole) {
  std::vector<std::string> ids;
  for (const PlatformReport& platform : whole.platforms) {
    for (const DeviceReport& other : platform.devices) {
      const bool is_same = !device.pci_address.empty() && !other.pci_address.empty()
                               ? device.pci_address == other.pci_address
                               : !device.uuid.empty() && device.uuid == other.uuid;
      if (is_same && &platform != &own) ids.push_back(other.id);
    }
  }
  return join(ids, ",");
}

// People publish reports, and a variable that merely starts like a driver's may hold a secret.
bool may_be_shown(std::string_view name) {
  return cache::kind_of_variable(name) == cache::VariableKind::hides_devices ||
         has_token("OCL OPENCL POCL RUSTICL", name.substr(0, name.find('_')));
}

// clshim's own settings, and then the variables that steer loaders and drivers.
std::vector<std::string> with_other_variables(std::vector<std::string> in_force) {
  for (const std::string& entry : cache::driver_environment()) {
    if (may_be_shown(entry.substr(0, entry.find('=')))) in_force.push_back(entry);
  }
  return in_force;
}

// Owns everything that the C structs point to.
class ReportView : public clshim_report {
 public:
  ReportView(clshim_report_kind its_kind, const diagnosis::Diagnosis& seen, const std::vector<std::string>& given)
      : clshim_report{} {
    const Report& report = seen.report;
    kind = its_kind;
    for (const std::string& setting : with_other_variables(given)) settings_.push_back(text(setting));
    setting_count = settings_.size();
    settings = settings_.data();
    status = seen.conclusion.status;
    summary = text(seen.conclusion.summary);
    source = diagnosis::word_for(report.origin);
    library = text(report.library);
    finding_count = seen.findings.size();
    findings =
        list<clshim_finding>(seen.findings, [&](const auto& one, std::size_t /*index*/) { return view_of(one); });
    gpu_count = seen.gpus.size();
    gpus = list<clshim_gpu_report>(seen.gpus, [&](const auto& one, std::size_t /*index*/) { return view_of(one); });
    platform_count = report.platforms.size();
    platforms = list<clshim_platform_report>(
        report.platforms, [&](const PlatformReport& p, std::size_t /*index*/) { return view_of(p, report); });
  }

 private:
  clshim_finding view_of(const diagnosis::Explained& explained) {
    const Finding& finding = explained.finding;
    const diagnosis::Evidence& evidence = explained.evidence;
    const auto refusal = [&](const diagnosis::Refusal& one, std::size_t /*index*/) {
      return clshim_refusal{text(one.path), text(diagnosis::reason_of(one))};
    };
    return {word_of(finding.subject.kind),
            text(name_of(finding.subject)),
            text(finding.subject.file),
            word_of(finding.verdict),
            word_of(finding.step),
            text(explained.detail()),
            text(explained.remedy()),
            diagnosis::word_for(finding.subject.named_by),
            text(explained.brief()),
            text(explained.cause.word),
            text(evidence.error),
            text(evidence.last_words),
            text(evidence.why_unwatched),
            evidence.refusals.size(),
            list<clshim_refusal>(evidence.refusals, refusal)};
  }

  clshim_gpu_report view_of(const diagnosis::GpuState& state) {
    const os::Gpu& gpu = state.gpu;
    return {text(diagnosis::title_of(gpu)),
            text(gpu.address),
            gpu.vendor_id,
            gpu.model_id,
            text(gpu.kernel_driver),
            text(join(state.device_ids, ",")),
            diagnosis::word_for(state.broken),
            text(state.detail),
            text(state.remedy),
            text(state.newer_driver)};
  }

  clshim_platform_report view_of(const PlatformReport& platform, const Report& whole) {
    const cl_long age = std::max<cl_long>(0, os::seconds_now() - platform.seen_at);
    const auto device = [&](const DeviceReport& d, std::size_t /*index*/) {
      return clshim_device_report{text(d.name),
                                  text(d.vendor),
                                  text(d.version),
                                  text(d.driver_version),
                                  d.type,
                                  d.api_version,
                                  cl_bool{d.is_usable()},
                                  age,
                                  text(d.id),
                                  text(d.uuid),
                                  text(d.pci_address),
                                  text(platform.file),
                                  d.memory,
                                  cl_bool{d.has_images},
                                  text(d.extensions),
                                  text(d.refusal),
                                  text(same_hardware(platform, d, whole)),
                                  text(d.product.empty() ? d.name : d.product),
                                  cl_bool{choice::is_integrated(d)}};
    };
    const auto function = [&](const FunctionReport& support, std::size_t index) {
      const Function& f = kFunctions[index];
      return clshim_function_report{f.name(), f.is_core() ? text(version_text(f.since)) : f.extension(), support.level,
                                    text(support.note), support.added_queries};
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
    auto* const views = room_for<View>(items.size());
    auto* const pointers = room_for<const View*>(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) pointers[i] = new (views + i) View(convert(items[i], i));
    return pointers;
  }

  template <class Plain>
  Plain* room_for(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some elements are pointers
    return reinterpret_cast<Plain*>(arrays_.emplace_back(count * sizeof(Plain)).data());
  }

  std::deque<std::string> texts_;
  std::vector<const char*> settings_;
  std::vector<std::vector<std::byte>> arrays_;
};

const clshim_report* loaded_report() {
  const Conclusion conclusion{core::status_code(), core::status_sentence()};
  const filter::ArrangedReport* const whole = core::load() ? filter::arranged_report() : nullptr;
  if (whole == nullptr) return new ReportView(CLSHIM_REPORT_LOADED, diagnosis::unexplained({}, conclusion), {});
  Report report = whole->report;
  filter::add_functions(report);
  if (state().process != os::process_id() && !report.platforms.empty()) {
    report.findings.push_back({{Subject::Kind::process, "fork"}, Verdict::forked});
  }
  return new ReportView(CLSHIM_REPORT_LOADED, diagnosis::unexplained(report, conclusion), state().settings.in_force);
}

diagnosis::Diagnosis look_without_loading(clshim_report_kind kind, const AllSettings& settings, Journal& journal) {
  const char* const turned_off = core::sentence_if_disabled();
  if (settings.core.disable && kind != CLSHIM_REPORT_FORCED_DIAGNOSIS) {
    return diagnosis::unexplained({{}, Origin::none, "", journal.findings}, {CLSHIM_STATUS_DISABLED, turned_off});
  }
  const Candidates candidates = drivers::find_candidates(settings, journal);
  if (kind == CLSHIM_REPORT_LAST_SEEN) return diagnosis::last_seen(settings, candidates, journal);
  return diagnosis::diagnose(settings, candidates, journal);
}

const clshim_report* report_without_loading(clshim_report_kind kind) {
  Journal journal(&finding_log());
  core::warn_of_ignored_variables();
  const AllSettings settings = complete_settings(core::read_settings(), journal);
  return new ReportView(kind, look_without_loading(kind, settings, journal), settings.in_force);
}

}  // namespace
}  // namespace clshim_impl::app

const clshim_report* clshim_create_report(clshim_report_kind kind) try {
  using namespace clshim_impl::app;
  const clshim_impl::os::Uncancellable uncancellable;
  if (kind == CLSHIM_REPORT_LOADED) return loaded_report();
  const bool is_known =
      kind == CLSHIM_REPORT_DIAGNOSIS || kind == CLSHIM_REPORT_LAST_SEEN || kind == CLSHIM_REPORT_FORCED_DIAGNOSIS;
  return is_known ? report_without_loading(kind) : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

void clshim_free_report(const clshim_report* report) {
  delete static_cast<const clshim_impl::app::ReportView*>(report);
}
