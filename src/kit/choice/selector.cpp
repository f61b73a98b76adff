#include "kit/choice/selector.hpp"

#include <algorithm>

#include "kit/choice/comparison.hpp"
#include "kit/choice/condition.hpp"
#include "kit/choice/product.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::choice {
namespace {

struct Term {
  bool excludes() const { return starts_with(text, "-"); }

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
  const auto add = [&](const std::string& condition, const Outcome& outcome) {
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
// then accelerators, processors and emulators. Next a card's own driver comes before a translation layer, and then a
// match by the device's own name comes before one by its maker's.
Rank rank_in_term(std::size_t term, std::size_t term_count, const TermOutcome& outcome, const Candidate& candidate) {
  const DeviceReport& device = candidate.device;
  const bool is_emulated = is_emulator(device);
  const Rank by_term = is_emulated && outcome.naming == Naming::none ? term_count + term : term;
  const Rank by_type = is_emulated ? 3 : device.is_gpu() ? 0 : (device.type & CL_DEVICE_TYPE_CPU) != 0 ? 2 : 1;
  const Rank by_driver = is_translation_layer(candidate.platform, device) ? 1 : 0;
  return ((by_term * 4 + by_type) * 2 + by_driver) * 2 + (outcome.is_by_maker ? 1 : 0);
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
  for (std::size_t i = 0; i < terms.size(); ++i) {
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
