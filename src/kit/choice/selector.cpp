#include "kit/choice/selector.hpp"

#include <algorithm>

#include "kit/choice/comparison.hpp"
#include "kit/choice/product.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::choice {
namespace {

bool excludes(const std::string& term) { return starts_with(term, "-"); }

// The conditions of a term, in lower case.
std::vector<std::string> conditions_of(const std::string& term) {
  std::vector<std::string> conditions = split(lower_case(term.c_str() + (excludes(term) ? 1 : 0)), '&');
  for (std::string& condition : conditions) condition = concat({unquoted(condition)});
  return conditions;
}

bool is_in_name(std::string_view text, std::string_view name) {
  const std::string words = plain_words(text);
  return contains(lower_case(name), lower_case(text)) || (!words.empty() && contains(plain_words(name), words));
}

enum Match { kByItself, kByMaker, kNone };

struct Candidate {
  const PlatformReport& platform;
  const DeviceReport& device;
  std::size_t position;

  Match meets(const std::string& condition) const {
    const auto verdict = [](bool holds) { return holds ? kByItself : kNone; };
    if (is_comparison(condition)) return verdict(comparison_holds(condition, device).value_or(false));
    for (const cl_device_type type : {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR}) {
      if (condition == type_word(type)) return verdict((device.type & type) != 0);
    }
    if (condition == "integrated") return verdict(device.is_gpu() && device.shares_host_memory);
    if (condition == "discrete") return verdict(device.is_gpu() && !device.shares_host_memory);
    // A longer number, such as 4090, is part of a name.
    if (condition.size() <= 2 && parse_number(condition)) return verdict(condition == decimal(position));
    if (condition == device.id || has_token(device.aliases, condition) || is_in_name(condition, device.title())) {
      return kByItself;
    }
    return is_in_name(condition, concat({platform.name, "\n", platform.vendor, "\n", device.vendor})) ? kByMaker
                                                                                                      : kNone;
  }

  // The earlier term counts most. Then GPUs come first and processors last, then a card's own driver comes before a
  // translation layer, and then a match by the device's own name comes before one by its maker's.
  Rank rank(std::size_t term, Match match) const {
    const Rank by_type = device.is_gpu() ? 0 : (device.type & CL_DEVICE_TYPE_CPU) != 0 ? 2 : 1;
    const Rank by_driver = is_translation_layer(platform, device) ? 1 : 0;
    return ((term * 3 + by_type) * 2 + by_driver) * 2 + match;
  }
};

void rank_by_terms(const std::vector<std::string>& terms, const Candidate& candidate, DeviceReport& device) {
  device.rank = std::all_of(terms.begin(), terms.end(), excludes) ? 0 : kHidden;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    Match match = kByItself;
    for (const std::string& condition : conditions_of(terms[i])) match = std::max(match, candidate.meets(condition));
    if (match == kNone) continue;
    if (excludes(terms[i])) {
      device.rank = kHidden;
      device.excluding_term = terms[i];
      return;
    }
    device.rank = std::min(device.rank, candidate.rank(i, match));
  }
}

}  // namespace

std::optional<std::string> malformed_term(std::string_view selector) {
  const std::vector<std::string> terms = split_typed_list(selector);
  if (terms.empty() && !trim(selector).empty()) return std::string(selector);
  for (const std::string& term : terms) {
    for (const std::string& condition : conditions_of(term)) {
      if (condition.empty() || excludes(condition) || (is_comparison(condition) && !comparison_holds(condition, {}))) {
        return term;
      }
    }
  }
  return std::nullopt;
}

std::optional<SelectorFault> rank_devices(Inventory& inventory, std::string_view selector) {
  // Names may hold commas, as Mesa's do. A selector that is found whole in a name is therefore that text alone.
  const auto is_named = [&](const DeviceReport& device) {
    return selector[0] != '-' && selector.find_first_of(",;&<>= ") != std::string_view::npos &&
           is_in_name(selector, device.title());
  };
  bool is_a_name = false;
  std::vector<std::string> listed;
  std::string ids;
  for (const PlatformReport& platform : inventory.platforms) {
    for (const DeviceReport& device : platform.devices) {
      is_a_name = is_a_name || is_named(device);
      listed.push_back(device.title());
      ids += (ids.empty() ? " (by ID: " : ", ") + device.id;
    }
  }
  const std::string devices = concat({join(listed, ", "), ids, ids.empty() ? "" : ")"});
  if (const auto term = is_a_name ? std::nullopt : malformed_term(selector)) return SelectorFault{term, devices};

  bool is_any_shown = false;
  std::size_t position = 0;
  for (PlatformReport& platform : inventory.platforms) {
    for (DeviceReport& device : platform.devices) {
      const Candidate candidate{platform, device, position++};
      if (is_a_name) {
        device.rank = is_named(device) ? candidate.rank(0, kByItself) : kHidden;
      } else {
        rank_by_terms(split_typed_list(selector), candidate, device);
      }
      is_any_shown = is_any_shown || device.rank != kHidden;
    }
  }
  if (is_any_shown || listed.empty()) return std::nullopt;
  return SelectorFault{std::nullopt, devices};
}

}  // namespace clshim_impl::choice
