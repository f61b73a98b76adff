#include "kit/choice/condition.hpp"

#include "kit/choice/comparison.hpp"
#include "kit/choice/identity.hpp"
#include "kit/choice/names.hpp"
#include "kit/choice/product.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::choice {
namespace {

// "integrated" or "discrete" for a real GPU.
std::string kind_of(const DeviceReport& device) {
  if (is_emulator(device)) return "emulated";
  if (!device.is_gpu()) return concat({"of the type ", type_word(device.type)});
  return is_integrated(device) ? "integrated" : "discrete";
}

Outcome try_comparison(const std::string& comparison, const DeviceReport& device) {
  const bool holds = comparison_holds(comparison, device).value_or(false);
  const std::string value = own_value(comparison, device);
  return {holds, !value.empty() ? "it has " + value : holds ? "" : "it lacks that"};
}

Outcome try_text(const std::string& text, const Candidate& candidate) {
  const DeviceReport& device = candidate.device;
  Outcome outcome = try_as_name(text, device);
  const bool is_vendor = is_in_name(text, concat({candidate.platform.vendor, "\n", device.vendor}));
  if (!outcome.is_met) {
    // Beignet and NEO name themselves only in the version.
    const bool is_driver = is_in_name(text, candidate.platform.name) || is_whole_in_name(text, device.version);
    outcome = {is_vendor || is_driver, "", Naming::by_word, true};
  }
  if (is_vendor && outcome.naming == Naming::by_word) outcome.naming = Naming::none;
  return outcome;
}

}  // namespace

Outcome try_as_name(const std::string& text, const DeviceReport& device) {
  const bool is_exact = has_digit(text) || is_whole_in_name(device.name, text);
  return {is_in_name(text, device.title()), "", is_exact ? Naming::exact : Naming::by_word};
}

Outcome try_condition(const std::string& condition, const Candidate& candidate) {
  const DeviceReport& device = candidate.device;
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

}  // namespace clshim_impl::choice
