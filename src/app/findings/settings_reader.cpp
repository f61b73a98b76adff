#include "app/findings/settings_reader.hpp"

#include "kit/os/environment.hpp"
#include "kit/strings.hpp"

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
