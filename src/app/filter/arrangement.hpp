// Which devices programs see, and in which order. Every kind of report is arranged here, so that they agree.
#pragma once

#include "app/filter/report.hpp"
#include "app/findings/settings_reader.hpp"

namespace clshim_impl::choice {

struct Preferences {
  std::string of_user;                   // the selector in CLSHIM_DEVICES
  std::string of_application;            // that in the option
  std::vector<PlatformReport> failures;  // platforms with a device that failed its trial
  bool hides_failed_devices = false;     // as the guard does; otherwise they only come last

  bool has_selector() const { return !of_user.empty() || !of_application.empty(); }
  bool is_empty() const { return !has_selector() && failures.empty(); }
};

Preferences read_preferences(SettingsReader& reader);

// Marks the devices that have failed their trials in `failures`. False if the report has none of those platforms.
bool mark_failures(Report& report, const std::vector<PlatformReport>& failures);

// Gives the devices their IDs and their ranks, and sorts by those. What is wrong with a selector is added to the
// findings. False if the order and the choice are left to the drivers.
bool arrange(Report& report, const Preferences& preferences);

}  // namespace clshim_impl::choice
