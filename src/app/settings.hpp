// The settings that libclshim adds to those of the core.
#pragma once

#include <chrono>

#include "app/findings.hpp"
#include "kit/devices.hpp"

namespace clshim_impl {

// How libclshim is linked. In the last two, its cl* definitions are exported.
enum class Form { static_library, shared_library, drop_in };

// form.cpp is compiled once for each.
extern const Form kForm;

struct DriverSettings {
  std::vector<std::string> chosen;  // libraries, .icd files, folders, or the word "registered"
  std::string skipped;              // patterns
};

struct GuardSettings {
  bool recovers = true;
  bool guards = false;
  std::chrono::milliseconds timeout{10'000};
  std::string helper;
  std::string cache_dir;
  VersionSettings versions;  // for trials to load with
};

// Which devices programs see, and in which order.
struct Preferences {
  std::string of_user;                   // the selector in CLSHIM_DEVICES
  std::string of_application;            // that in the option
  std::vector<PlatformReport> failures;  // platforms with a device that the guard hides, as it failed its trial

  bool has_selector() const { return !of_user.empty() || !of_application.empty(); }
  bool is_empty() const { return !has_selector() && failures.empty(); }
};

// A call that is made to fail.
struct Injection {
  Fn function;
  std::uint64_t call;  // counted from 1
  cl_int error;
};

struct AllSettings {
  core::Settings core{};
  DriverSettings drivers;
  GuardSettings guard;
  Preferences preferences;
  std::vector<Injection> injections;
  bool keeps_signals = false;
  std::vector<std::string> in_force;  // each option and variable that counts, as name=value
};

inline constexpr std::size_t kAddedSettingCount = 9;
extern const core::Setting kAddedSettings[kAddedSettingCount];

// Each setting that has no effect becomes a finding. The core tells the user of those that it ignores itself.
AllSettings complete_settings(core::Settings of_core, Journal& journal);

bool is_set_by_variable(std::string_view name);

// For messages. It is named after the variable only if the user has set that.
Subject setting_in_force(std::string_view name);

}  // namespace clshim_impl
