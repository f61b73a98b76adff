#pragma once

#include <clshim/clshim.h>

#include <string>
#include <vector>

namespace probe {

struct Requirement {
  std::string text;
  bool is_met = false;  // by some usable device
};

std::string as_json(const clshim_report& report, const std::vector<Requirement>& requirements);

// A report's arrays, for range-based loops.
template <class Item>
std::vector<const Item*> each(const Item* const* items, size_t count) {
  return {items, items + count};
}

}  // namespace probe
