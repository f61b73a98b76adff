// The language of CLSHIM_DEVICES and of clshim_pick_device. docs/devices.md describes it.
#pragma once

#include <optional>

#include "kit/choice/inventory.hpp"

namespace clshim_impl::choice {

inline constexpr char kExpectedTerm[] = "a term such as gpu, -intel, has=images, memory>=512M or nvidia&driver<470";

// The first term that cannot be read, if there is one.
std::optional<std::string> malformed_term(std::string_view selector);

// Why a selector gives no device.
struct SelectorFault {
  std::optional<std::string> malformed_term;  // without one, it is sound and matches nothing
  std::string devices;                        // those that there are, by name and by ID
};

// Sets each device's rank. A malformed selector changes nothing.
std::optional<SelectorFault> rank_devices(Inventory& inventory, std::string_view selector);

}  // namespace clshim_impl::choice
