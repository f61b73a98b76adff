#pragma once

#include <chrono>

#include "app/findings.hpp"
#include "core/settings.hpp"

namespace clshim_impl {

// How libclshim is linked. In the last two, its cl* definitions are exported.
enum class Form { static_library, shared_library, drop_in };

// form.cpp is compiled once for each.
extern const Form kForm;

// Reads settings, and makes a finding of each value that is not followed.

bool is_set_by_variable(std::string_view option);

// For messages. It is named after the variable only if the user has set that.
Subject setting_in_force(std::string_view option);

struct Parsed {
  const char* expected = nullptr;  // in place of the value, which is then ignored; null if it is sound
  std::string wrong_part = {};
};

// A privileged process must not let its environment name code to load or files to write.
enum class Trust { always, unprivileged_only };

class SettingsReader {
 public:
  struct Option {
    std::string name;
    std::string value;
  };

  // It reads this process's options and variables. To check one option, it reads that `alone` instead.
  explicit SettingsReader(Observer& observer, std::optional<Option> alone = std::nullopt)
      : observer_(observer), alone_(std::move(alone)) {}

  // Gives `parse` the option's value and then the variable's, trimmed and unquoted, where they are not empty.
  using Parse = FunctionRef<Parsed(std::string_view value)>;
  void read(const char* name, Parse parse, Trust trust = Trust::always);
  void read_switch(const char* name, bool& is_on);
  void read_text(const char* name, std::string& text, Trust trust = Trust::always);

  bool reads_variables() const { return !alone_; }
  bool has_trusted_variable(const char* name) const;

  // Tells the user that the setting has no effect.
  void ignore(std::string_view name, Verdict why, Facts facts = {});

  // As name=value, in the order of reading.
  const std::vector<std::string>& accepted() const { return accepted_; }
  bool knows_the_option() const { return knows_the_option_; }

 private:
  void take(std::string_view name, std::string_view value, Parse parse);

  Observer& observer_;
  std::optional<Option> alone_;
  std::vector<std::string> accepted_;
  bool knows_the_option_ = false;
};

// All the settings of the core.
struct Settings : core::Settings {
  std::string library;
  core::Resolver resolver;
};
Settings read_core_settings(SettingsReader& reader);

struct GuardSettings {
  bool recovers = true;
  bool guards = false;
  std::chrono::milliseconds timeout{10'000};
  std::string helper;
  std::string cache_dir;
  VersionSettings versions;  // for trials to load with
};

namespace guard {

GuardSettings read_settings(SettingsReader& reader, const Settings& core);

}  // namespace guard
}  // namespace clshim_impl
