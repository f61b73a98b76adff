#include "core/settings.hpp"

#include "core/loading.hpp"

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

std::optional<std::size_t> parse_log_level(std::string_view value) {
  return find_word(value, {"off", "warn", "info", "debug", "calls"});
}

Complaint check_log_level(std::string_view value) {
  return {parse_log_level(value) ? nullptr : "off, warn, info, debug or calls"};
}

Complaint check_version(std::string_view value) {
  return {parse_version(value) ? nullptr : "an OpenCL version such as 1.1"};
}

constexpr Setting kSettings[] = {{"disable", check_switch},
                                 {"max_version", check_version},
                                 {"assume_version", check_version},
                                 {"log", check_log_level},
                                 {"library", nullptr, Setting::Kind::names_files},
                                 {"cache_dir", nullptr, Setting::Kind::names_files}};

const Setting* find_setting(std::string_view name) {
  const Setting* found = nullptr;
  for_each_setting([&](const Setting& row) { found = name == row.name ? &row : found; });
  return found;
}

// Empty if it is sound.
Text why_malformed(const Setting& row, std::string_view value) {
  const Complaint complaint =
      row.check == nullptr || unquoted(value).empty() ? Complaint() : row.check(unquoted(value));
  return complaint.expected != nullptr ? describe_malformed(value, complaint) : Text();
}

bool is_untrusted(const Setting& row, std::string_view value) {
  return row.kind == Setting::Kind::names_files && !value.empty() && os::is_privileged();
}

// Empty if it is followed.
Text why_variable_is_ignored(const Setting& row, std::string_view value) {
  if (is_untrusted(row, value)) return Text({"names code or files to use, and this process is privileged"});
  return row.kind != Setting::Kind::judged_later ? why_malformed(row, value) : Text();
}

}  // namespace

void for_each_setting(FunctionRef<void(const Setting& setting)> visit) {
  for (const Setting& row : kSettings) visit(row);
  for (std::size_t i = 0; hooks() != nullptr && i < hooks()->setting_count; ++i) visit(hooks()->settings[i]);
}

Complaint check_switch(std::string_view value) {
  return {is_on(value) || find_word(value, {"0", "false", "no", "off"}) ? nullptr : "1 or 0"};
}

Text describe_malformed(std::string_view value, const Complaint& complaint) {
  const Text place = complaint.wrong_part.is_empty() ? Text() : Text({" in place of \"", complaint.wrong_part, "\""});
  return Text({"is \"", value, "\"; expected ", complaint.expected, place});
}

cl_int set_option(const char* name, const char* value) {
  const MemoryWatch memory;
  const Setting* const row = find_setting(name);
  const Text fault = is_frozen        ? Text({"is set too late: loading has begun"})
                     : row == nullptr ? Text({"does not exist"})
                                      : why_malformed(*row, value);
  if (!fault.is_empty()) {
    if (!is_frozen) set_log_level(read_settings().log);
    log(CLSHIM_LOG_WARN, {"option ", name, " ", fault});
    return is_frozen ? CL_INVALID_OPERATION : CL_INVALID_VALUE;
  }
  os::pin_own_shared_object();  // or the option would leak when the host unloads us
  const os::Locked locked(options_lock);
  if (is_frozen) return CL_INVALID_OPERATION;
  Owned<Option> added = make<Option>(Text({name}), Text({unquoted(value)}), latest_option.load());
  if (memory.has_run_out()) return CL_OUT_OF_HOST_MEMORY;
  latest_option = added.release();
  return CL_SUCCESS;
}

cl_int set_resolver(Resolver resolver) {
  const os::Locked locked(options_lock);
  if (is_frozen) return CL_INVALID_OPERATION;
  stored_resolver = resolver;
  return CL_SUCCESS;
}

void freeze_options() {
  const os::Locked locked(options_lock);
  is_frozen = true;
}

Text variable_name(std::string_view name) {
  List<char> capitals;
  if (capitals.add_zeros(name.size() + 1)) std::transform(name.begin(), name.end(), capitals.begin(), to_upper);
  return Text({"CLSHIM_", Text(std::move(capitals))});
}

std::string_view option(std::string_view name) {
  const Option* found = latest_option;
  while (found != nullptr && name != found->name.c_str()) found = found->earlier;
  return found != nullptr ? found->value.c_str() : "";
}

Text variable_in_force(std::string_view name) {
  const Text value = os::read_variable(variable_name(name).c_str());
  const bool is_followed = !value.is_empty() && why_variable_is_ignored(*find_setting(name), value).is_empty();
  return is_followed ? Text({unquoted(value)}) : Text();
}

Text setting(std::string_view name) {
  Text of_user = variable_in_force(name);
  return of_user.is_empty() && !option(name).empty() ? Text({option(name)}) : std::move(of_user);
}

bool is_on(std::string_view value, bool if_empty) {
  return value.empty() ? if_empty : find_word(value, {"1", "true", "yes", "on"}).has_value();
}

void for_each_ignored_variable(FunctionRef<void(const Text& variable, const Text& why, bool is_malformed)> visit) {
  for_each_setting([&](const Setting& row) {
    const Text variable = variable_name(row.name);
    const Text value = os::read_variable(variable.c_str());
    const Text why = why_variable_is_ignored(row, value);
    if (!why.is_empty()) visit(variable, why, !is_untrusted(row, value));
  });
}

void warn_of_ignored_variables() {
  for_each_ignored_variable([](const Text& variable, const Text& why, bool /*is_malformed*/) {
    tell_user({variable, " ", why, ". It is ignored."});
  });
}

Settings read_settings() {
  // Either the application or the user can turn OpenCL off, and the other cannot turn it on again.
  Settings settings{is_on(option("disable")) || is_on(variable_in_force("disable")),
                    {parse_version(setting("max_version")).value_or(kAnyVersion),
                     parse_version(setting("assume_version")).value_or(0)},
                    static_cast<clshim_log_level>(parse_log_level(setting("log")).value_or(0)),
                    setting("library"),
                    {}};
  // The user's library wins over the application's resolver.
  const bool has_users_library = !variable_in_force("library").is_empty();
  const os::Locked locked(options_lock);
  if (!has_users_library) settings.resolver = stored_resolver;
  return settings;
}

}  // namespace clshim_impl::core
