// A setting has an option, such as "max_version", and a variable, such as CLSHIM_MAX_VERSION. The variable wins.
#pragma once

#include "core/base.hpp"

namespace clshim_impl::core {

// ---- The table ----

struct Complaint {
  const char* expected = nullptr;  // in place of the value; null if that is sound
  Text wrong_part = {};
};

struct Setting {
  enum class Kind {
    plain,
    names_files,   // code to load or files to write, so a privileged process ignores the variable
    judged_later,  // its variable is not checked here
  };

  const char* name;
  Complaint (*check)(std::string_view value) = nullptr;  // null if any text will do
  Kind kind = Kind::plain;
};

// The core's rows, and then those that libclshim adds.
void for_each_setting(FunctionRef<void(const Setting& setting)> visit);

Complaint check_switch(std::string_view value);

// Such as: is "one"; expected an OpenCL version
Text describe_malformed(std::string_view value, const Complaint& complaint);

// ---- What the application sets ----

struct Resolver {
  clshim_resolver function = nullptr;
  void* user_data = nullptr;
};

// These return CL_INVALID_OPERATION once the options are frozen, which they are when loading begins.
cl_int set_option(const char* name, const char* value);
cl_int set_resolver(Resolver resolver);
void freeze_options();

// ---- Values ----
// They are trimmed and unquoted, and empty where there is none.

// "CLSHIM_MAX_VERSION" for "max_version".
Text variable_name(std::string_view name);

std::string_view option(std::string_view name);
// Also empty if the variable is ignored.
Text variable_in_force(std::string_view name);
// That of the variable, or else that of the option.
Text setting(std::string_view name);
bool is_on(std::string_view value, bool if_empty = false);

// `why` follows the variable's name in a sentence.
void for_each_ignored_variable(FunctionRef<void(const Text& variable, const Text& why, bool is_malformed)> visit);
void warn_of_ignored_variables();

// Those of the core.
struct Settings {
  bool disable;
  VersionSettings versions;
  clshim_log_level log;
  Text library;
  Resolver resolver;  // it comes before the library
};
Settings read_settings();

}  // namespace clshim_impl::core
