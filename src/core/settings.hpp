// A setting has an option, such as "max_version", and a variable, such as CLSHIM_MAX_VERSION. The variable wins.
#pragma once

#include <clshim/core.h>

#include "core/base.hpp"

namespace clshim_impl::core {

// ---- What the application has set ----

struct Resolver {
  clshim_resolver function = nullptr;
  void* user_data = nullptr;
};

// Empty if it is not set.
const char* option(std::string_view name);
Resolver resolver();

// These return CL_INVALID_OPERATION once the options are frozen, which they are when loading begins.
cl_int store_option(const char* name, const char* value);
cl_int store_resolver(Resolver resolver);
void freeze_options();
bool are_options_frozen();

// ---- Reading settings ----

// "CLSHIM_MAX_VERSION" for "max_version".
Text variable_name(std::string_view option);

// The variable of a setting that names code to load or files to write. It is empty in a privileged process.
Text trusted_variable_of(std::string_view option);

// The settings that need parsing. There are also two paths: `library`, and the kit's `cache_dir`.
inline constexpr const char* kParsedSettings[] = {"disable", "max_version", "assume_version", "log"};
struct Settings {
  bool disable = false;
  VersionSettings versions;
  clshim_log_level log = CLSHIM_LOG_OFF;
};

// These return null if the value is sound. Otherwise they change nothing, and return what they expected.
const char* parse_setting(std::string_view name, std::string_view value, Settings& settings);
const char* parse_switch(std::string_view value, bool& is_on);

Settings read_settings(bool warns_of_ignored_variables);

// Returns CL_INVALID_VALUE if the option cannot be set to this, and then says why in `fault`.
cl_int check_option(const char* name, const char* value, Text& fault);

}  // namespace clshim_impl::core
