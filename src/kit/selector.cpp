// The language of CLSHIM_DEVICES.
#include <algorithm>

#include "kit/base.hpp"
#include "kit/devices.hpp"

namespace clshim_impl::choice {
namespace {

// ---- Comparisons ----

constexpr char kSigns[] = "<>=!";

// How what the device has stands to what is wanted.
enum class Order { less, equal, greater, unknown, malformed };

Order order_of(std::uint64_t has, std::uint64_t wanted) {
  return has < wanted ? Order::less : has > wanted ? Order::greater : Order::equal;
}

// Takes a number off `version`, with the dot after it or the p of Mali's r32p1. Where its numbers have ended, that is
// 0.
std::uint64_t next_number(std::string_view& version) {
  const std::uint64_t number = parse_number(take_leading(version, kDigits)).value_or(0);
  if (take_leading(version, ".p").size() != 1) version = {};
  return number;
}

// Over as many numbers as `wanted` has.
Order compare_versions(std::string_view version, std::string_view wanted) {
  if (wanted.empty() || !is_digit(wanted[0]) || wanted.find_first_not_of(".p0123456789") != std::string_view::npos) {
    return Order::malformed;
  }
  version.remove_prefix(std::min(version.find_first_of(kDigits), version.size()));
  Order order = version.empty() ? Order::unknown : Order::equal;
  while (!wanted.empty() && order == Order::equal) order = order_of(next_number(version), next_number(wanted));
  return order;
}

// `wanted` is such as 512m or 1.5 gib.
Order compare_sizes(std::uint64_t bytes, std::string_view wanted) {
  const std::optional<std::uint64_t> whole = parse_number(take_leading(wanted, kDigits));
  const std::string_view decimals = take_leading(wanted, ".").empty() ? "" : take_leading(wanted, kDigits);
  take_leading(wanted, " ");
  const std::size_t power = wanted.empty() ? 0 : std::string_view("kmgt").find(wanted[0]) + 1;
  const std::string_view rest = wanted.substr(power == 0 ? 0 : 1);
  const std::uint64_t unit = std::uint64_t{1} << (10 * power);
  if (!whole || *whole >= UINT64_MAX / unit || !(rest.empty() || rest == "b" || rest == "ib")) return Order::malformed;
  // Whoever writes memory>=512 does not mean bytes.
  if (wanted.empty() && *whole != 0 && *whole < (1U << 20U)) return Order::malformed;

  std::uint64_t fraction = 0;
  for (auto digit = decimals.rbegin(); digit != decimals.rend(); ++digit)
    fraction = ((*digit - '0') * unit + fraction) / 10;
  return order_of(bytes, *whole * unit + fraction);
}

Order compare(std::string_view property, std::string_view wanted, const DeviceReport& device) {
  if (property == "memory") return compare_sizes(device.memory, wanted);
  if (property == "version") return compare_versions(version_text(device.api_version), wanted);
  if (property != "driver") return Order::malformed;
  const bool names_its_numbering = wanted[0] == 'e' || wanted[0] == 'r';
  return compare_versions(release_of(device, wanted), wanted.substr(names_its_numbering ? 1 : 0));
}

}  // namespace

std::optional<bool> comparison_holds(std::string_view comparison, const DeviceReport& device) {
  const std::size_t first_sign = comparison.find_first_of(kSigns);
  const std::string_view property = trim(comparison.substr(0, first_sign));
  comparison.remove_prefix(first_sign);
  const std::string_view relation = take_leading(comparison, kSigns);
  const std::string_view wanted = trim(comparison);
  if (wanted.empty() || !has_token("< <= = == != >= >", relation)) return std::nullopt;

  if (property == "has" && relation[0] == '=' && !contains(wanted, " ")) {
    return wanted == "images" ? device.has_images : has_token(lower_case(device.extensions), wanted);
  }
  switch (compare(property, wanted, device)) {
    case Order::less:
      return relation[0] == '<' || relation == "!=";
    case Order::equal:
      return relation.back() == '=' && relation != "!=";
    case Order::greater:
      return relation[0] == '>' || relation == "!=";
    case Order::unknown:
      return false;
    default:
      return std::nullopt;
  }
}

std::string own_value(std::string_view comparison, const DeviceReport& device) {
  if (starts_with(comparison, "memory")) return decimal(device.memory >> 20U) + " MiB";
  if (starts_with(comparison, "version")) return version_text(device.api_version);
  if (!starts_with(comparison, "driver")) return {};
  const std::string_view release = release_of(device, trim(comparison.substr(comparison.find_last_of(kSigns) + 1)));
  return release.empty() ? device.driver_version : std::string(release);
}

namespace {

// ---- Conditions ----

constexpr char kRest[] = "*";

struct Candidate {
  const PlatformReport& platform;
  const DeviceReport& device;
  std::size_t position;
};

// From the least to the most particular.
enum class Naming {
  none,     // it names a kind of device, a requirement or a vendor
  by_word,  // such as radeon or rusticl
  exact     // an ID, a whole name or a model's number
};

struct Judgement {
  bool is_met = false;
  std::string own_value = {};  // for a refusal, such as "it has 256 MiB"; or empty
  Naming naming = Naming::none;
  bool is_by_maker = false;  // the text is in the name of the device's platform, vendor or driver, and not in its own
};

// "integrated" or "discrete" for a real GPU.
std::string kind_of(const DeviceReport& device) {
  if (is_emulator(device)) return "emulated";
  if (!device.is_gpu()) return concat({"of the type ", type_word(device.type)});
  return is_integrated(device) ? "integrated" : "discrete";
}

Judgement try_comparison(const std::string& comparison, const DeviceReport& device) {
  const bool holds = comparison_holds(comparison, device).value_or(false);
  const std::string value = own_value(comparison, device);
  return {holds, !value.empty() ? "it has " + value : holds ? "" : "it lacks that"};
}

// Takes `text` as part of the device's own name, whatever else it could mean.
Judgement try_as_name(const std::string& text, const DeviceReport& device) {
  const bool is_exact = has_digit(text) || is_whole_in_name(device.name, text);
  return {is_in_name(text, device.title()), "", is_exact ? Naming::exact : Naming::by_word};
}

Judgement try_text(const std::string& text, const Candidate& candidate) {
  const DeviceReport& device = candidate.device;
  Judgement outcome = try_as_name(text, device);
  const bool is_vendor = is_in_name(text, concat({candidate.platform.vendor, "\n", device.vendor}));
  if (!outcome.is_met) {
    // Beignet and NEO name themselves only in the version.
    const bool is_driver = is_in_name(text, candidate.platform.name) || is_whole_in_name(text, device.version);
    outcome = {is_vendor || is_driver, "", Naming::by_word, true};
  }
  if (is_vendor && outcome.naming == Naming::by_word) outcome.naming = Naming::none;
  return outcome;
}

// `condition` is in lower case.
Judgement try_condition(const std::string& condition, const Candidate& candidate) {
  const DeviceReport& device = candidate.device;
  if (condition == kRest) return {true};
  if (is_comparison(condition)) return try_comparison(condition, device);
  for (const cl_device_type type : {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR}) {
    if (condition != type_word(type)) continue;
    return {(device.type & type) != 0, concat({"it is of the type ", type_word(device.type)})};
  }
  if (condition == "integrated" || condition == "discrete") {
    return {condition == kind_of(device), "it is " + kind_of(device)};
  }
  // A longer number, such as 4090, is part of a name.
  if (condition.size() <= 2 && parse_number(condition)) {
    const std::string position = decimal(candidate.position);
    return {condition == position, "it is number " + position, Naming::by_word};
  }
  if (match_id(condition, device) != IdMatch::none) return {true, "", Naming::exact};
  return try_text(condition, candidate);
}

// ---- Selectors ----

struct Term {
  bool excludes() const { return starts_with(text, "-"); }
  bool is_for_the_rest() const { return std::count(conditions.begin(), conditions.end(), kRest) > 0; }

  std::string text;
  std::vector<std::string> conditions;  // none if the text is a name as it stands
};

std::vector<Term> parse_terms(std::string_view selector) {
  std::vector<Term> terms;
  for (const std::string& text : split_typed_list(selector)) {
    Term& term = terms.emplace_back(Term{text, {}});
    for (const std::string& condition : split(text.substr(term.excludes() ? 1 : 0), '&')) {
      term.conditions.emplace_back(unquoted(condition));
    }
  }
  return terms;
}

// Names may hold commas, as Mesa's do. A selector that is found whole in a name is therefore that text alone.
bool is_one_name(const std::string& selector, const Inventory& inventory) {
  if (selector[0] == '-' || selector.find_first_of(",;&<>= ") == std::string::npos) return false;
  for (const PlatformReport& platform : inventory.platforms) {
    for (const DeviceReport& device : platform.devices) {
      if (try_as_name(selector, device).is_met) return true;
    }
  }
  return false;
}

std::vector<Term> terms_of(const std::string& selector, const Inventory& inventory) {
  if (!is_one_name(selector, inventory)) return parse_terms(selector);
  return {Term{selector, {}}};
}

std::string with_own_value(std::string_view text, std::string_view own_value) {
  return own_value.empty() ? std::string(text) : concat({text, " (", own_value, ")"});
}

struct TermOutcome {
  std::vector<std::string> missed;      // the conditions that are not met, each with the device's own value
  std::vector<std::string> own_values;  // for the comparisons that are met
  Naming naming = Naming::none;
  bool is_by_maker = false;
};

TermOutcome try_term(const Term& term, const Candidate& candidate) {
  TermOutcome all;
  const auto add = [&](const std::string& condition, const Judgement& outcome) {
    if (!outcome.is_met) all.missed.push_back(with_own_value(condition, outcome.own_value));
    if (is_comparison(condition) && !outcome.own_value.empty()) all.own_values.push_back(outcome.own_value);
    all.naming = std::max(all.naming, outcome.naming);
    all.is_by_maker = all.is_by_maker || outcome.is_by_maker;
  };
  if (term.conditions.empty()) add(term.text, try_as_name(term.text, candidate.device));
  for (const std::string& condition : term.conditions) add(condition, try_condition(lower_case(condition), candidate));
  return all;
}

// The earlier term counts most, and an emulator that is not named comes after all terms. Within a term GPUs come first,
// then accelerators, processors and emulators. Next counts the driver, and then a match by the device's own name comes
// before one by its maker's.
Rank rank_in_term(std::size_t term, std::size_t term_count, const TermOutcome& outcome, const Candidate& candidate) {
  const DeviceReport& device = candidate.device;
  const bool is_emulated = is_emulator(device);
  const Rank by_term = is_emulated && outcome.naming == Naming::none ? term_count + term : term;
  const Rank by_type = is_emulated ? 3 : device.is_gpu() ? 0 : (device.type & CL_DEVICE_TYPE_CPU) != 0 ? 2 : 1;
  return ((by_term * 4 + by_type) * kDriverRanks + rank_of_driver(candidate.platform, device)) * 2 +
         (outcome.is_by_maker ? 1 : 0);
}

// What one selector makes of one device. The texts go on from the setting's name, and are empty where they do not
// apply.
struct Ranking {
  Rank rank = kHidden;  // whether or not it is excluded
  Naming naming = Naming::none;
  std::string exclusion;
  std::string requirements;
};

Ranking rank_by_terms(const std::vector<Term>& terms, const Candidate& candidate) {
  Ranking ranking;
  std::vector<std::string> missed;
  const bool has_own_term = std::any_of(terms.begin(), terms.end(), [&](const Term& term) {
    return !term.excludes() && !term.is_for_the_rest() && try_term(term, candidate).missed.empty();
  });
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (has_own_term && terms[i].is_for_the_rest()) continue;
    const TermOutcome outcome = try_term(terms[i], candidate);
    if (!outcome.missed.empty()) {
      if (!terms[i].excludes()) missed.push_back(join(outcome.missed, " and "));
    } else if (terms[i].excludes()) {
      ranking.exclusion = with_own_value(concat({" has \"", terms[i].text, "\""}), join(outcome.own_values, ", "));
    } else {
      ranking.rank = std::min(ranking.rank, rank_in_term(i, terms.size(), outcome, candidate));
      ranking.naming = std::max(ranking.naming, outcome.naming);
    }
  }
  const bool only_excludes = ranking.rank == kHidden && missed.empty();
  if (only_excludes) ranking.rank = is_emulator(candidate.device) ? 1 : 0;
  if (ranking.rank == kHidden) ranking.requirements = " asks for " + join(missed, ", or ");
  return ranking;
}

std::string refusal_of(const Selector& selector, const Ranking& ranking) {
  const std::string& reason = ranking.exclusion.empty() ? ranking.requirements : ranking.exclusion;
  return reason.empty() ? reason : selector.setting + reason;
}

// The first rank counts, and the second breaks its ties.
Rank combined(Rank first, Rank second) {
  constexpr Rank kSpan = 1U << 14U;
  return std::min(first, kSpan - 1) * kSpan + std::min(second, kSpan - 1);
}

std::string describe_all(const Inventory& inventory) {
  std::vector<std::string> devices;
  for (const PlatformReport& platform : inventory.platforms) {
    for (const DeviceReport& device : platform.devices) devices.push_back(describe_with_refusal(device));
  }
  return join(devices, "; ");
}

}  // namespace

std::optional<std::string> malformed_term(std::string_view selector) {
  const std::vector<Term> terms = parse_terms(selector);
  if (terms.empty() && !trim(selector).empty()) return std::string(selector);
  for (const Term& term : terms) {
    for (const std::string& condition : term.conditions) {
      const bool is_bad_comparison = is_comparison(condition) && !comparison_holds(lower_case(condition), {});
      if (condition.empty() || condition[0] == '-' || is_bad_comparison) return term.text;
    }
  }
  return std::nullopt;
}

std::optional<SelectorFault> rank_devices(Inventory& inventory, const Selector& wanted, const Selector& allowed) {
  if (const auto term = is_one_name(wanted.text, inventory) ? std::nullopt : malformed_term(wanted.text)) {
    return SelectorFault{term, describe_all(inventory)};
  }
  const std::vector<Term> wanted_terms = terms_of(wanted.text, inventory);
  const std::vector<Term> allowed_terms = terms_of(allowed.text, inventory);
  bool is_any_shown = false;
  std::size_t position = 0;
  for (PlatformReport& platform : inventory.platforms) {
    for (DeviceReport& device : platform.devices) {
      const Candidate candidate{platform, device, position++};
      const Ranking by_wanted = rank_by_terms(wanted_terms, candidate);
      Ranking by_allowed = rank_by_terms(allowed_terms, candidate);
      if (by_wanted.naming == Naming::exact) by_allowed.exclusion.clear();
      device.refusal = refusal_of(wanted, by_wanted);
      if (device.refusal.empty()) device.refusal = refusal_of(allowed, by_allowed);
      device.rank = device.refusal.empty() ? combined(by_wanted.rank, by_allowed.rank) : kHidden;
      device.is_named = by_wanted.naming != Naming::none;
      is_any_shown = is_any_shown || device.rank != kHidden;
    }
  }
  if (is_any_shown || position == 0) return std::nullopt;
  return SelectorFault{std::nullopt, describe_all(inventory)};
}

std::string describe_with_refusal(const DeviceReport& device) {
  return concat({device.title(), " (ID ", device.id, ")", device.refusal.empty() ? "" : ": ", device.refusal});
}

}  // namespace clshim_impl::choice
