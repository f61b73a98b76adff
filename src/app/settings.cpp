#include "app/settings.hpp"

#include "app/findings/words.hpp"
#include "app/form.hpp"
#include "core/log.hpp"
#include "kit/strings.hpp"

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
  settings.preferences = choice::read_preferences(reader);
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
