#include "app/settings.hpp"

#include "app/start.hpp"

namespace clshim_impl {

bool is_set_by_variable(std::string_view option) {
  return !unquoted(os::variable(core::variable_name(option).c_str())).empty();
}

Subject setting_in_force(std::string_view option) {
  return {Subject::Kind::setting, is_set_by_variable(option) ? core::variable_name(option) : option};
}

void SettingsReader::take(std::string_view name, std::string_view value, Parse parse) {
  if (unquoted(value).empty()) return;
  const Parsed parsed = parse(unquoted(value));
  if (parsed.expected == nullptr) return accepted_.push_back(concat({name, "=", value}));
  ignore(name, Verdict::malformed,
         {{"value", value}, {"expected", parsed.expected}, {"wrong_part", parsed.wrong_part}});
}

void SettingsReader::read(const char* name, Parse parse, Trust trust) {
  if (alone_) {
    if (alone_->name != name) return;
    knows_the_option_ = true;
    return take(name, alone_->value, parse);
  }
  take(name, core::option(name), parse);
  const core::Text variable = core::variable_name(name);
  const std::string value = os::variable(variable.c_str());
  if (!value.empty() && trust == Trust::unprivileged_only && os::is_privileged()) {
    return ignore(variable, Verdict::ignored_when_privileged);
  }
  take(variable, value, parse);
}

void SettingsReader::read_switch(const char* name, bool& is_on) {
  read(name, [&](std::string_view value) { return Parsed{core::parse_switch(value, is_on)}; });
}

void SettingsReader::read_text(const char* name, std::string& text, Trust trust) {
  const auto keep = [&](std::string_view value) {
    text = value;
    return Parsed{};
  };
  read(name, keep, trust);
}

bool SettingsReader::has_trusted_variable(const char* name) const {
  return reads_variables() && is_set_by_variable(name) && !os::is_privileged();
}

void SettingsReader::ignore(std::string_view name, Verdict why, Facts facts) {
  Finding finding({Subject::Kind::setting, name}, why, Step::read, facts);
  finding.notice = "It is ignored.";
  observer_.on_finding(finding);
}

Settings read_core_settings(SettingsReader& reader) {
  Settings settings;
  for (const char* name : core::kParsedSettings) {
    reader.read(name, [&](std::string_view value) { return Parsed{core::parse_setting(name, value, settings)}; });
  }
  reader.read_text("library", settings.library, Trust::unprivileged_only);
  if (!reader.has_trusted_variable("library")) settings.resolver = core::resolver();
  return settings;
}

}  // namespace clshim_impl

namespace clshim_impl::guard {

GuardSettings read_settings(SettingsReader& reader, const Settings& core) {
  GuardSettings settings;
  settings.versions = core.versions;
  reader.read_text("cache_dir", settings.cache_dir, Trust::unprivileged_only);
  if (!settings.cache_dir.empty()) settings.cache_dir = os::absolute_path(settings.cache_dir);
  reader.read_switch("recover", settings.recovers);
  reader.read_switch("guard", settings.guards);
  reader.read("guard_timeout_ms", [&](std::string_view value) {
    const std::uint64_t count = parse_number(value).value_or(0);
    if (count < 1 || count > 3'600'000) return Parsed{"milliseconds, from 1 to 3600000"};
    settings.timeout = std::chrono::milliseconds(count);
    return Parsed{};
  });
  reader.read_text("guard_helper", settings.helper, Trust::unprivileged_only);
  return settings;
}

}  // namespace clshim_impl::guard

namespace clshim_impl::app {
namespace {

clshim_log_level level_of_ocl_icd_debug() {
  enum Bit { kWarnings = 1, kInformation = 2, kFunctions = 4, kStructures = 8 };
  const std::uint64_t bits = parse_number(os::variable("OCL_ICD_DEBUG")).value_or(0);
  if ((bits & kFunctions) != 0) return CLSHIM_LOG_CALLS;
  if ((bits & (kInformation | kStructures)) != 0) return CLSHIM_LOG_DEBUG;
  return (bits & kWarnings) != 0 ? CLSHIM_LOG_WARN : CLSHIM_LOG_OFF;
}

}  // namespace

AllSettings read_all_settings(SettingsReader& reader) {
  AllSettings settings;
  settings.core = read_core_settings(reader);
  settings.drivers = drivers::read_settings(reader, settings.core);
  settings.preferences = filter::read_preferences(reader);
  settings.guard = guard::read_settings(reader, settings.core);
  settings.preferences.hides_failed_devices = settings.guard.guards;
  settings.injections = trace::read_injections(reader);
  reader.read_switch("keep_signals", settings.keeps_signals);
  settings.accepted = reader.accepted();
  const bool stands_in_for_ocl_icd = kForm == Form::drop_in || !settings.drivers.chosen.empty();
  if (settings.core.log == CLSHIM_LOG_OFF && stands_in_for_ocl_icd) settings.core.log = level_of_ocl_icd_debug();
  return settings;
}

AllSettings current_settings(Observer& observer) {
  SettingsReader reader(observer);
  AllSettings settings = read_all_settings(reader);
  set_log_level(settings.core.log);
  return settings;
}

cl_int check_any_option(const char* name, const char* value, core::Text& fault) try {
  Journal journal;
  SettingsReader reader(journal, {{name, value}});
  read_all_settings(reader);
  if (reader.knows_the_option() && journal.findings.empty()) return CL_SUCCESS;
  fault = core::Text({reader.knows_the_option() ? detail_of(journal.findings[0]) : "does not exist"});
  return CL_INVALID_VALUE;
} catch (const std::bad_alloc&) {
  return CL_OUT_OF_HOST_MEMORY;
}

}  // namespace clshim_impl::app
