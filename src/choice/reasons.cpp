#include "choice/reasons.hpp"

#include "core/base/settings_reader.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"

namespace clshim_core::choice {

std::string why_hidden(const DeviceReport& device) {
  if (device.rank != kHidden) return {};
  if (device.has_failed()) return "in its trial, the driver " + device.failure;
  const std::string setting = is_set_by_variable("devices") ? "CLSHIM_DEVICES" : "the option devices";
  if (device.excluding_term.empty()) return concat({"no term of ", setting, " matches it"});
  return concat({setting, " has \"", device.excluding_term, "\""});
}

std::string why_nothing_is_picked(const Finding& of_selector) {
  if (of_selector.verdict == Verdict::malformed) return "the selector " + detail_of(of_selector);
  return concat({"no device matches \"", of_selector.fact("value"), "\" among ", of_selector.fact("devices")});
}

std::string why_unusable(const DeviceReport& device) {
  return concat({"the best match, ", device.title(), ", is not available"});
}

}  // namespace clshim_core::choice
