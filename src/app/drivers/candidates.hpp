// What may be loaded: the system's library, and the drivers that are registered or chosen. Nothing here loads code.
#pragma once

#include "app/findings/settings_reader.hpp"

namespace clshim_impl {

// The functions come from the first library that has a platform, or else from all of the drivers. They also come from
// the drivers if the library misses one that has a device.
struct Candidates {
  std::vector<Subject> libraries;
  std::vector<Subject> drivers;
  bool library_was_chosen = false;
};

struct DriverSettings {
  std::vector<std::string> chosen;  // libraries, .icd files, folders, or the word "registered"
  std::string skipped;              // patterns
};

namespace drivers {

// A choice of drivers replaces the core's choice of a library, so this may change `core`.
DriverSettings read_settings(SettingsReader& reader, Settings& core);

std::vector<Subject> default_libraries();

Candidates find_candidates(const Settings& core, const DriverSettings& settings, Observer& observer);

}  // namespace drivers
}  // namespace clshim_impl
