#include "base/settings.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace clshim {
namespace {

constexpr std::uint64_t kMaxTimeoutMs = 3'600'000;

// Each parser returns what it expected, or nothing on success.
using Expectation = std::string;

Expectation parse_switch(std::string_view value, bool& on) {
  const std::string word = lower_case(value);
  const bool yes = word == "1" || word == "true" || word == "yes" || word == "on";
  const bool no = word.empty() || word == "0" || word == "false" || word == "no" || word == "off";
  if (!yes && !no) return "1 or 0";
  on = yes;
  return {};
}

Expectation parse_max_version(std::string_view value, Settings& settings) {
  const auto version = value.empty() ? kAnyVersion : parse_version(value);
  if (!version) return "an OpenCL version such as 1.1";
  settings.max_version = *version;
  return {};
}

Expectation parse_timeout(std::string_view value, Settings& settings) {
  const auto count = value.empty() ? Settings().guard_timeout.count() : parse_number(value);
  if (!count || *count == 0 || *count > kMaxTimeoutMs) {
    return "milliseconds, from 1 to " + std::to_string(kMaxTimeoutMs);
  }
  settings.guard_timeout = std::chrono::milliseconds(*count);
  return {};
}

Expectation parse_log(std::string_view value, Settings& settings) {
  constexpr const char* kLevels[] = {"off", "warn", "info", "debug", "calls"};
  const std::string word = value.empty() ? "off" : lower_case(value);
  for (std::size_t level = 0; level < std::size(kLevels); ++level) {
    if (word != kLevels[level]) continue;
    settings.log = static_cast<clshim_log_level>(level);
    return {};
  }
  return "off, warn, info, debug or calls";
}

Expectation parse_injections(std::string_view value, Settings& settings) {
  std::vector<Injection> injections;
  for (const std::string& rule : split_list(value, ',')) {
    const std::vector<std::string> parts = split(rule, ':');
    if (parts.size() != 3) return "function:N:error, such as clCreateBuffer:2:CL_OUT_OF_RESOURCES";
    const auto function = find_function(trim(parts[0]));
    const auto call = parse_number(trim(parts[1]));
    const auto error = find_error(trim(parts[2]));
    if (!function) return "an OpenCL function in place of \"" + parts[0] + '"';
    if (!call || *call == 0) return "a call number from 1 in place of \"" + parts[1] + '"';
    if (!error || *error == CL_SUCCESS) return "the name of an error in place of \"" + parts[2] + '"';
    injections.push_back({*function, *call, *error});
  }
  settings.injections = injections;
  return {};
}

Expectation parse_drivers(std::string_view value, Settings& settings) {
  const std::vector<std::string> drivers = split_list(value, os::kListSeparator);
  if (drivers.empty() && !value.empty()) return "libraries, .icd files, folders or the word registered";
  settings.drivers = drivers;
  return {};
}

Expectation take(std::string_view value, std::string& path) {
  path = value;
  return {};
}

struct Option {
  const char* variable;
  bool names_code;
  Expectation (*parse)(std::string_view value, Settings& settings);
};

constexpr std::string_view kVariablePrefix = "CLSHIM_";
constexpr Option kOptions[] = {
    {"CLSHIM_DISABLE", false, [](std::string_view value, Settings& to) { return parse_switch(value, to.disable); }},
    {"CLSHIM_LIBRARY", true, [](std::string_view value, Settings& to) { return take(value, to.library); }},
    {"CLSHIM_DRIVERS", true, parse_drivers},
    {"CLSHIM_MAX_VERSION", false, parse_max_version},
    {"CLSHIM_GUARD", false, [](std::string_view value, Settings& to) { return parse_switch(value, to.guard); }},
    {"CLSHIM_GUARD_TIMEOUT_MS", false, parse_timeout},
    {"CLSHIM_GUARD_HELPER", true, [](std::string_view value, Settings& to) { return take(value, to.guard_helper); }},
    {"CLSHIM_LOG", false, parse_log},
    {"CLSHIM_FAIL", false, parse_injections},
};

std::string apply(const Option& option, std::string_view value, Settings& settings) {
  const Expectation expected = option.parse(trim(value), settings);
  return expected.empty() ? expected : "is \"" + std::string(value) + "\"; expected " + expected;
}

}  // namespace

std::string apply_option(Settings& settings, std::string_view name, std::string_view value) {
  for (const Option& option : kOptions) {
    if (name == lower_case(option.variable + kVariablePrefix.size())) return apply(option, value, settings);
  }
  return "does not exist";
}

Settings with_variables(Settings settings, std::vector<Finding>& findings) {
  const auto reject = [&](const char* variable, const char* verdict, const std::string& detail) {
    findings.push_back({"setting", variable, "", verdict, "read", detail, "Correct or unset the variable."});
  };
  // The user's choice of source replaces the application's, whichever kind either is.
  if (!(os::trusted_variable("CLSHIM_LIBRARY") + os::trusted_variable("CLSHIM_DRIVERS")).empty()) {
    settings.library.clear();
    settings.drivers.clear();
    settings.resolver = nullptr;
  }
  const bool disabled_by_application = settings.disable;
  for (const Option& option : kOptions) {
    const std::string value = os::variable(option.variable);
    if (value.empty()) continue;
    if (option.names_code && os::is_privileged()) {
      reject(option.variable, "ignored", "names code to load, and this process is privileged");
    } else if (const std::string fault = apply(option, value, settings); !fault.empty()) {
      reject(option.variable, "malformed", fault);
    }
  }
  settings.disable = settings.disable || disabled_by_application;
  if (!settings.library.empty() && !settings.drivers.empty()) {
    reject("CLSHIM_LIBRARY", "ignored", "is set together with CLSHIM_DRIVERS, which wins");
    settings.library.clear();
  }
  return settings;
}

}  // namespace clshim
