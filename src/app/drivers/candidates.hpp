// What may be loaded: the system's library, and the drivers that are registered or chosen. Nothing here loads code.
#pragma once

#include "app/findings/settings_reader.hpp"

namespace clshim_impl {

// The functions come from the first library that has a platform, or else from all of the drivers.
struct Candidates {
  std::vector<Subject> libraries;
  std::vector<Subject> drivers;
  bool library_was_chosen = false;
  bool library_breaks_icd2 = false;  // if there are several platforms

  // For drivers that are opened directly.
  bool keeps_order = false;     // platforms are not sorted by their devices
  std::size_t repaired_at = 0;  // how many platforms come before those that a repair adds

  // Drivers that the library misses. None is loaded unless its trial moves it to `drivers`.
  std::vector<Subject> repairs = {};
};

struct DriverSettings {
  std::vector<std::string> chosen;  // libraries, .icd files, folders, or the word "registered"
  std::string skipped;              // patterns
};

namespace drivers {

// A choice of drivers replaces the core's choice of a library, so this may change `core`.
DriverSettings read_settings(SettingsReader& reader, Settings& core);

std::vector<Subject> default_libraries();

// Whether a tracer, or another library of this process, makes its calls through the system's library.
bool is_library_in_use(const Candidates& candidates);

Candidates find_candidates(const Settings& core, const DriverSettings& settings, Observer& observer);

}  // namespace drivers
}  // namespace clshim_impl
