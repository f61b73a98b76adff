#include "app/filter/arrangement.hpp"

#include "kit/choice/identity.hpp"
#include "kit/choice/selector.hpp"
#include "kit/order.hpp"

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

}  // namespace

Preferences read_preferences(SettingsReader& reader) {
  Preferences preferences;
  reader.read("devices", [&](std::string_view value) {
    // The variable is judged later, when the message can name the devices.
    if (const auto term = reader.reads_variables() ? std::nullopt : malformed_term(value))
      return Parsed{kExpectedTerm, *term};
    preferences.selector = value;
    return Parsed{};
  });
  preferences.is_selector_of_user = is_set_by_variable("devices");
  return preferences;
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
  bool selects = !preferences.selector.empty();
  if (const auto fault = selects ? rank_devices(report, preferences.selector) : std::nullopt) {
    selects = !fault->malformed_term;
    report.findings.emplace_back(setting_in_force("devices"), selects ? Verdict::selects_nothing : Verdict::malformed,
                                 Step::read,
                                 Facts{{"value", preferences.selector},
                                       {"expected", kExpectedTerm},
                                       {"wrong_part", fault->malformed_term.value_or("")},
                                       {"devices", fault->devices}});
    // An application's own deny list may well leave no device, and that is no reason to print.
    if (preferences.is_selector_of_user) report.findings.back().notice = selects ? "" : "It is ignored.";
  }
  if (!selects && !has_failure) return false;

  for (PlatformReport& platform : report.platforms) {
    for (DeviceReport& device : platform.devices) {
      if (device.has_failed() && preferences.hides_failed_devices) device.rank = kHidden;
      if (device.rank != kHidden && !device.is_usable()) device.rank += kUnusable;
    }
    sort_by_rank(platform.devices);
    platform.rank = !platform.devices.empty() ? platform.devices[0].rank : selects ? kHidden : kEmpty;
  }
  sort_by_rank(report.platforms);
  return true;
}

}  // namespace clshim_impl::choice
