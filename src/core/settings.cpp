#include "core/settings.hpp"

#include "core/os.hpp"

namespace clshim_impl::core {
namespace {

// None is ever freed, so they can be read without the lock.
struct Option {
  Text name;
  Text value;
  const Option* earlier;
};

os::Lock options_lock;
std::atomic<const Option*> latest_option{nullptr};
Resolver stored_resolver;
std::atomic<bool> is_frozen{false};

char to_upper(char letter) { return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter; }

// The position of `value` among the words, whatever its case.
std::optional<std::size_t> find_word(std::string_view value, TextParts words) {
  const auto is_same_letter = [](char a, char b) { return to_upper(a) == to_upper(b); };
  for (const std::string_view& word : words) {
    if (std::equal(word.begin(), word.end(), value.begin(), value.end(), is_same_letter)) return &word - words.begin();
  }
  return std::nullopt;
}

const char* parse_log_level(std::string_view value, clshim_log_level& level) {
  const std::optional<std::size_t> position = find_word(value, {"off", "warn", "info", "debug", "calls"});
  if (!position) return "off, warn, info, debug or calls";
  level = static_cast<clshim_log_level>(*position);
  return nullptr;
}

Text describe_malformed(std::string_view value, const char* expected) {
  return Text({"is \"", value, "\"; expected ", expected});
}

}  // namespace

const char* option(std::string_view name) {
  const Option* found = latest_option;
  while (found != nullptr && name != found->name.c_str()) found = found->earlier;
  return found != nullptr ? found->value.c_str() : "";
}

Resolver resolver() {
  const os::Locked locked(options_lock);
  return stored_resolver;
}

cl_int store_option(const char* name, const char* value) {
  os::pin_own_shared_object();  // or the option would leak when the host unloads us
  const os::Locked locked(options_lock);
  if (is_frozen) return CL_INVALID_OPERATION;
  const MemoryWatch memory;
  Owned<Option> added = make<Option>(Text({name}), Text({value}), latest_option.load());
  if (memory.has_run_out()) return CL_OUT_OF_HOST_MEMORY;
  latest_option = added.release();
  return CL_SUCCESS;
}

cl_int store_resolver(Resolver resolver) {
  const os::Locked locked(options_lock);
  if (is_frozen) return CL_INVALID_OPERATION;
  stored_resolver = resolver;
  return CL_SUCCESS;
}

void freeze_options() {
  const os::Locked locked(options_lock);
  is_frozen = true;
}

bool are_options_frozen() { return is_frozen; }

Text variable_name(std::string_view option) {
  List<char> capitals;
  if (capitals.add_zeros(option.size() + 1)) std::transform(option.begin(), option.end(), capitals.begin(), to_upper);
  return Text({"CLSHIM_", Text(std::move(capitals))});
}

Text trusted_variable_of(std::string_view option) {
  const Text value = os::read_variable(variable_name(option).c_str());
  return value.is_empty() || os::is_privileged() ? Text() : Text({unquoted(value)});
}

const char* parse_switch(std::string_view value, bool& is_on) {
  const bool says_on = find_word(value, {"1", "true", "yes", "on"}).has_value();
  if (!says_on && !find_word(value, {"0", "false", "no", "off"})) return "1 or 0";
  is_on = says_on;
  return nullptr;
}

const char* parse_setting(std::string_view name, std::string_view value, Settings& settings) {
  value = unquoted(value);
  if (value.empty()) return nullptr;
  if (name == "log") return parse_log_level(value, settings.log);
  if (name == "disable") {
    // Either the application or the user can turn OpenCL off, and the other cannot turn it on again.
    bool is_disabled = false;
    const char* const expected = parse_switch(value, is_disabled);
    settings.disable = settings.disable || is_disabled;
    return expected;
  }
  const std::optional<Version> version = parse_version(value);
  if (!version) return "an OpenCL version such as 1.1";
  (name == "max_version" ? settings.versions.max : settings.versions.assumed) = *version;
  return nullptr;
}

Settings read_settings(bool warns_of_ignored_variables) {
  Settings settings;
  for (const char* name : kParsedSettings) {
    parse_setting(name, option(name), settings);
    const Text variable = variable_name(name);
    const Text value = os::read_variable(variable.c_str());
    const char* const expected = parse_setting(name, value, settings);
    if (expected != nullptr && warns_of_ignored_variables) {
      tell_user({variable, " ", describe_malformed(value, expected), ". It is ignored."});
    }
  }
  if (warns_of_ignored_variables && !os::read_variable("CLSHIM_LIBRARY").is_empty() && os::is_privileged()) {
    tell_user({"CLSHIM_LIBRARY names code to load, and this process is privileged. It is ignored."});
  }
  return settings;
}

cl_int check_option(const char* name, const char* value, Text& fault) {
  const auto is_it = [&](std::string_view known) { return known == name; };
  if (is_it("library") || is_it("cache_dir")) return CL_SUCCESS;
  if (std::none_of(std::begin(kParsedSettings), std::end(kParsedSettings), is_it)) {
    fault = Text({"does not exist"});
    return CL_INVALID_VALUE;
  }
  Settings unused;
  const char* const expected = parse_setting(name, value, unused);
  if (expected == nullptr) return CL_SUCCESS;
  fault = describe_malformed(value, expected);
  return CL_INVALID_VALUE;
}

}  // namespace clshim_impl::core
