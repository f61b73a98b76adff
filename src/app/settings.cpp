#include "app/settings.hpp"

#include "kit/os.hpp"
#include "kit/store.hpp"

namespace clshim_impl {
namespace {

using core::Complaint;
using core::Setting;

std::vector<std::string> parse_drivers(std::string_view value) {
  return split_typed_list(value, {&os::kListSeparator, 1});
}

Complaint check_drivers(std::string_view value) {
  return {parse_drivers(value).empty() ? "libraries, .icd files, folders or the word registered" : nullptr};
}

Complaint check_selector(std::string_view value) {
  const std::optional<std::string> term = choice::malformed_term(value);
  return term ? Complaint{choice::kExpectedTerm, core::Text({*term})} : Complaint();
}

Complaint check_timeout(std::string_view value) {
  const std::uint64_t count = parse_number(value).value_or(0);
  return {count < 1 || count > 3'600'000 ? "milliseconds, from 1 to 3600000" : nullptr};
}

std::optional<cl_int> find_error(std::string_view name) {
  constexpr cl_int kLowestCode = -2000;
  for (cl_int code = -1; code >= kLowestCode && name != "CL_UNKNOWN_ERROR"; --code) {
    if (name == clshim_error_name(code)) return code;
  }
  return std::nullopt;
}

Complaint parse_injections(std::string_view value, std::vector<Injection>& injections) {
  for (const std::string& rule : split_typed_list(value)) {
    const std::vector<std::string> parts = split(rule, ':');
    if (parts.size() != 3) return {"function:N:error, such as clCreateBuffer:2:CL_OUT_OF_RESOURCES"};
    const auto function = find_function(trim(parts[0]));
    const auto call = parse_number(trim(parts[1]));
    const auto error = find_error(trim(parts[2]));
    if (!function) return {"an OpenCL function", core::Text({parts[0]})};
    if (!call || *call == 0) return {"a call number from 1", core::Text({parts[1]})};
    if (!error) return {"the name of an error", core::Text({parts[2]})};
    injections.push_back({*function, *call, *error});
  }
  return {};
}

Complaint check_injections(std::string_view value) {
  std::vector<Injection> unused;
  return parse_injections(value, unused);
}

// The core handles a lack of memory without exceptions.
template <Complaint (*Check)(std::string_view value)>
Complaint for_core(std::string_view value) try {
  return Check(value);
} catch (const std::bad_alloc&) {
  core::note_lack_of_memory();
  return {};
}

clshim_log_level level_of_ocl_icd_debug() {
  enum Bit { kWarnings = 1, kInformation = 2, kFunctions = 4, kStructures = 8 };
  const std::uint64_t bits = parse_number(os::variable("OCL_ICD_DEBUG")).value_or(0);
  if ((bits & kFunctions) != 0) return CLSHIM_LOG_CALLS;
  if ((bits & (kInformation | kStructures)) != 0) return CLSHIM_LOG_DEBUG;
  return (bits & kWarnings) != 0 ? CLSHIM_LOG_WARN : CLSHIM_LOG_OFF;
}

void ignore_setting(std::string_view name, Verdict why, Journal& journal) {
  Finding finding(setting_in_force(name), why, Step::read, {{"setting", setting_in_force("drivers").name}});
  finding.notice = "It is ignored.";
  journal.on_finding(finding);
}

// The user's choice of functions replaces the application's, whichever kind either is.
void settle_source(AllSettings& settings, Journal& journal) {
  core::Text& library = settings.core.library;
  const bool user_chose_drivers = is_set_by_variable("drivers");
  const bool user_chose_library = is_set_by_variable("library");
  if (user_chose_library && !user_chose_drivers) settings.drivers.chosen.clear();
  if (user_chose_drivers && !user_chose_library) library = {};
  if (user_chose_drivers) settings.core.resolver = {};
  if (!library.is_empty() && !settings.drivers.chosen.empty()) {
    ignore_setting("library", Verdict::ignored_beside_drivers, journal);
    library = {};
  }
  if (!library.is_empty() && !settings.drivers.skipped.empty())
    ignore_setting("skip_drivers", Verdict::ignored_beside_library, journal);
}

std::vector<std::string> values_in_force() {
  std::vector<std::string> values;
  core::for_each_setting([&](const Setting& row) {
    const std::string_view name = row.name;
    const std::string_view option = core::option(name);
    const core::Text variable = core::variable_in_force(name);
    const bool counts_too = name == "devices" || (name == "disable" && core::is_on(option));
    if (!option.empty() && (variable.is_empty() || counts_too)) values.push_back(concat({name, "=", option}));
    if (!variable.is_empty()) values.push_back(concat({core::variable_name(name), "=", variable}));
  });
  return values;
}

}  // namespace

// The variable of `devices` is judged when the message can name the devices.
constexpr Setting kAddedSettings[] = {{"drivers", for_core<check_drivers>, Setting::Kind::names_files},
                                      {"skip_drivers"},
                                      {"devices", for_core<check_selector>, Setting::Kind::judged_later},
                                      {"recover", core::check_switch},
                                      {"guard", core::check_switch},
                                      {"guard_timeout_ms", check_timeout},
                                      {"guard_helper", nullptr, Setting::Kind::names_files},
                                      {"fail", for_core<check_injections>},
                                      {"keep_signals", core::check_switch}};

AllSettings complete_settings(core::Settings of_core, Journal& journal) {
  const core::MemoryWatch memory;
  core::for_each_ignored_variable([&](const core::Text& variable, const core::Text& why, bool is_malformed) {
    journal.findings.push_back({{Subject::Kind::setting, variable},
                                is_malformed ? Verdict::malformed : Verdict::ignored_when_privileged,
                                Step::read,
                                {{"why", why}}});
  });
  AllSettings settings;
  settings.core = std::move(of_core);
  settings.drivers = {parse_drivers(core::setting("drivers")), core::setting("skip_drivers").c_str()};
  settle_source(settings, journal);

  GuardSettings& guard = settings.guard;
  guard.recovers = core::is_on(core::setting("recover"), true);
  guard.guards = core::is_on(core::setting("guard"));
  if (const auto count = parse_number(core::setting("guard_timeout_ms")))
    guard.timeout = std::chrono::milliseconds(*count);
  guard.helper = core::setting("guard_helper");
  guard.cache_dir = store::chosen_cache_dir();
  guard.versions = settings.core.versions;

  settings.preferences.of_user = core::variable_in_force("devices");
  settings.preferences.of_application = core::option("devices");
  parse_injections(core::setting("fail"), settings.injections);
  settings.keeps_signals = core::is_on(core::setting("keep_signals"));
  settings.in_force = values_in_force();

  const bool stands_in_for_ocl_icd = kForm == Form::drop_in || !settings.drivers.chosen.empty();
  if (settings.core.log == CLSHIM_LOG_OFF && stands_in_for_ocl_icd) settings.core.log = level_of_ocl_icd_debug();
  if (memory.has_run_out()) throw std::bad_alloc();
  set_log_level(settings.core.log);
  return settings;
}

bool is_set_by_variable(std::string_view name) { return !core::variable_in_force(name).is_empty(); }

Subject setting_in_force(std::string_view name) {
  return {Subject::Kind::setting, is_set_by_variable(name) ? core::variable_name(name) : name};
}

}  // namespace clshim_impl
