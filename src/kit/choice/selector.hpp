// The language of CLSHIM_DEVICES and of clshim_pick_device. docs/devices.md describes it.
#pragma once

#include <optional>

#include "kit/choice/inventory.hpp"

namespace clshim_impl::choice {

inline constexpr char kExpectedTerm[] = "a term such as gpu, -intel, has=images, memory>=512M or nvidia&driver<470";

// The first term that cannot be read, if there is one.
std::optional<std::string> malformed_term(std::string_view selector);

struct Selector {
  std::string text;
  std::string setting = "the selector";  // what a refusal calls it
};

// Why a selector gives no device.
struct SelectorFault {
  std::optional<std::string> malformed_term;  // without one, it is sound and matches nothing
  std::string devices;                        // those that there are, each with its ID and its refusal
};

// Sets each device's rank, and the refusal of those that it hides. `wanted` chooses among the devices that `allowed`
// gives, and lifts an exclusion there only by naming the device exactly. If it is malformed, nothing changes.
std::optional<SelectorFault> rank_devices(Inventory& inventory, const Selector& wanted, const Selector& allowed = {});

// Such as "Tesla T4 (ID nvidia-gpu-5f3a9c21): the selector asks for cpu (it is of the type gpu)".
std::string describe_with_refusal(const DeviceReport& device);

}  // namespace clshim_impl::choice
