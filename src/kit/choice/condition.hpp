// One condition of a selector, such as gpu, rtx4090 or memory>=512M, tried on one device.
#pragma once

#include "kit/choice/inventory.hpp"

namespace clshim_impl::choice {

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

struct Outcome {
  bool is_met = false;
  std::string own_value = {};  // for a refusal, such as "it has 256 MiB"; or empty
  Naming naming = Naming::none;
  bool is_by_maker = false;  // the text is in the name of the device's platform, vendor or driver, and not in its own
};

// `condition` is in lower case.
Outcome try_condition(const std::string& condition, const Candidate& candidate);

// Takes `text` as part of the device's own name, whatever else it could mean.
Outcome try_as_name(const std::string& text, const DeviceReport& device);

}  // namespace clshim_impl::choice
