// The two ways to show a report.
#pragma once

#include <clshim/clshim.h>

#include <string>
#include <vector>

namespace probe {

struct Requirement {
  std::string text;
  bool is_met = false;  // by some usable device
};

struct TextOptions {
  bool lists_symbols;
  bool uses_colour;
  bool shows_age;
};

std::string as_prose(const clshim_report& report, const std::vector<Requirement>& requirements,
                     const TextOptions& options);
std::string as_json(const clshim_report& report, const std::vector<Requirement>& requirements);

// A report's arrays, for range-based loops.
template <class Item>
std::vector<const Item*> each(const Item* const* items, size_t count) {
  return {items, items + count};
}

inline const char* type_name(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

inline std::string version_name(cl_uint version) {
  return std::to_string(version / 100) + '.' + std::to_string(version / 10 % 10);
}

inline bool is_emulated(clshim_support support) {
  return support == CLSHIM_SUPPORT_EXACT || support == CLSHIM_SUPPORT_APPROXIMATE;
}

inline const char* support_name(clshim_support support) {
  return is_emulated(support) ? "emulated" : support == CLSHIM_SUPPORT_NATIVE ? "native" : "unavailable";
}

inline const char* fidelity_name(clshim_support support) {
  return support == CLSHIM_SUPPORT_EXACT ? "exact" : "approximate";
}

}  // namespace probe
