// The conditions of a selector that compare, such as driver<470.57, memory>=512M and has=images.
#pragma once

#include <optional>

#include "kit/choice/inventory.hpp"

namespace clshim_impl::choice {

inline bool is_comparison(std::string_view condition) {
  return condition.find_first_of("<>=") != std::string_view::npos;
}

// `comparison` is in lower case. The result is nothing if it is malformed, whatever the device.
std::optional<bool> comparison_holds(std::string_view comparison, const DeviceReport& device);

// What the device has for the comparison's property, such as "256 MiB". Empty for has=.
std::string own_value(std::string_view comparison, const DeviceReport& device);

}  // namespace clshim_impl::choice
