#include "app/filter/arrangement.hpp"

#include "kit/choice/identity.hpp"
#include "kit/choice/selector.hpp"
#include "kit/order.hpp"
#include "kit/os/environment.hpp"

namespace clshim_impl::choice {
namespace {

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

Finding finding_of(std::string_view setting, const Selector& selector, const SelectorFault& fault) {
  return {{Subject::Kind::setting, setting},
          fault.malformed_term ? Verdict::malformed : Verdict::selects_nothing,
          Step::read,
          {{"value", selector.text},
           {"expected", kExpectedTerm},
           {"wrong_part", fault.malformed_term.value_or("")},
           {"devices", fault.devices}}};
}

// False if no selector is in force.
bool apply_selectors(Report& report, const Preferences& preferences) {
  const Selector of_user{preferences.of_user, "CLSHIM_DEVICES"};
  const Selector of_application{preferences.of_application, "the option devices"};
  if (!of_user.text.empty()) {
    const auto fault = rank_devices(report, of_user, of_application);
    if (!fault) return true;
    report.findings.push_back(finding_of(of_user.setting, of_user, *fault));
    report.findings.back().notice = fault->malformed_term ? "It is ignored." : "";
    if (!fault->malformed_term) return true;
  }
  if (of_application.text.empty()) return false;
  // An application's own deny list may well leave no device, and that is no reason to print.
  const auto fault = rank_devices(report, of_application);
  if (fault) report.findings.push_back(finding_of("devices", of_application, *fault));
  return true;
}

}  // namespace

Preferences read_preferences(SettingsReader& reader) {
  // The variable is judged later, when the message can name the devices.
  reader.read("devices", [&](std::string_view value) {
    const auto term = reader.reads_variables() ? std::nullopt : malformed_term(value);
    return term ? Parsed{kExpectedTerm, *term} : Parsed{};
  });
  return {std::string(unquoted(os::variable("CLSHIM_DEVICES"))), std::string(unquoted(core::option("devices"))), {}};
}

bool mark_failures(Report& report, const std::vector<PlatformReport>& failures) {
  bool has_failure = false;
  for (PlatformReport& platform : report.platforms) {
    for (const PlatformReport& tried : failures) has_failure = take_failures(platform, tried) || has_failure;
  }
  return has_failure;
}

bool arrange(Report& report, const Preferences& preferences) {
  assign_ids(report);
  const bool has_failure = mark_failures(report, preferences.failures);
  const bool selects = apply_selectors(report, preferences);
  if (!selects && !has_failure) return false;

  for (PlatformReport& platform : report.platforms) {
    for (DeviceReport& device : platform.devices) {
      if (device.has_failed() && preferences.hides_failed_devices) device.rank = kHidden;
      if (device.has_failed() && device.rank == kHidden) device.refusal = "in its trial, the driver " + device.failure;
      if (device.rank != kHidden && !device.is_usable()) device.rank += kUnusable;
    }
    sort_by_rank(platform.devices);
    platform.rank = !platform.devices.empty() ? platform.devices[0].rank : selects ? kHidden : kEmpty;
  }
  sort_by_rank(report.platforms);
  return true;
}

}  // namespace clshim_impl::choice
