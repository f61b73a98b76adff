#include "app/drivers/candidates.hpp"

#include <algorithm>

#include "app/drivers/libraries.hpp"
#include "app/drivers/repair.hpp"
#include "app/form.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::drivers {
namespace {

// ocl-icd opens a FIFO like any other file, whether it is a registration or the library that one names.
bool would_block_a_loader(const Registrations& registered) {
  return registered.has_special_file ||
         std::any_of(registered.drivers.begin(), registered.drivers.end(),
                     [](const Subject& driver) { return os::would_block(driver.library); });
}

// The pattern that fits the file name of the registration or its library, with or without its suffix; or empty.
std::string pattern_for(const Subject& driver, const std::string& patterns) {
  const std::string usual_registration =
      is_unregistered(driver) ? concat({vendor_of(driver)->registration, ".icd"}) : "";
  for (const std::string& pattern : split_typed_list(patterns, os::kFamily == os::Family::windows ? ",;" : ",;:")) {
    for (const std::string* path : {&driver.name, &driver.library, &driver.gone, &usual_registration}) {
      if (path->empty()) continue;
      const std::string name = lower_case(os::is_bare_name(pattern) ? os::file_name(*path) : *path);
      if (matches_pattern(lower_case(pattern), name) || matches_pattern(lower_case(pattern) + ".*", name))
        return pattern;
    }
  }
  return {};
}

void bypass_library(Candidates& candidates, Verdict why, Observer& observer) {
  if (!candidates.libraries.empty()) observer.found(candidates.libraries[0], why);
  candidates.libraries.clear();
}

// If a pattern fits one registration of a driver, its other registrations and its unregistered copies are skipped too.
void skip_drivers(Candidates& candidates, const std::string& patterns, Observer& observer) {
  std::vector<Subject> others;
  bool would_library_load_one = false;
  for (const Subject& driver : candidates.drivers) {
    std::string pattern;
    for (const Subject& twin : candidates.drivers) {
      const std::string fitting = pattern_for(twin, patterns);
      const std::string file = fitting.empty() ? "" : os::real_library_file(twin.library);
      const bool is_same =
          twin.library == driver.library || (!file.empty() && file == os::real_library_file(driver.library));
      const bool stands_in = is_unregistered(driver) && vendor_of(twin) == vendor_of(driver);
      if ((is_same || stands_in) && !fitting.empty()) pattern = fitting;
    }
    if (pattern.empty()) {
      others.push_back(driver);
    } else {
      observer.found(driver, Verdict::skipped, Step::none,
                     {{"setting", setting_in_force("skip_drivers").name}, {"pattern", pattern}});
      would_library_load_one = would_library_load_one || !driver.is_repaired() || only_lacks_a_part(driver);
    }
  }
  if (would_library_load_one) bypass_library(candidates, Verdict::bypassed_for_driver, observer);
  candidates.drivers.swap(others);
}

void set_repairs_aside(Candidates& candidates) {
  std::vector<Subject> plain;
  for (const Subject& driver : candidates.drivers) {
    if (driver.is_repaired()) candidates.repairs.push_back(driver);
    if (!driver.is_repaired() || only_lacks_a_part(driver)) plain.emplace_back(driver).repair = Subject::Repair::none;
  }
  candidates.drivers.swap(plain);
}

// OpenCL.dll keeps the order in which it finds drivers.
bool has_order_of_windows(const Subject& driver) {
  return os::kFamily == os::Family::windows &&
         (driver.named_by == Subject::NamedBy::registry || driver.named_by == Subject::NamedBy::filenames);
}

}  // namespace

DriverSettings read_settings(SettingsReader& reader, Settings& core) {
  DriverSettings settings;
  const auto parse_list = [&](std::string_view value) {
    const std::vector<std::string> items = split_typed_list(value, {&os::kListSeparator, 1});
    if (items.empty()) return Parsed{"libraries, .icd files, folders or the word registered"};
    settings.chosen = items;
    return Parsed{};
  };
  reader.read("drivers", parse_list, Trust::unprivileged_only);
  reader.read_text("skip_drivers", settings.skipped);

  // The user's choice of functions replaces the application's, whichever kind either is.
  const bool user_chose_drivers = reader.has_trusted_variable("drivers");
  const bool user_chose_library = reader.has_trusted_variable("library");
  if (user_chose_library && !user_chose_drivers) settings.chosen.clear();
  if (user_chose_drivers && !user_chose_library) core.library.clear();
  if (user_chose_drivers) core.resolver = {};
  if (!core.library.empty() && !settings.chosen.empty()) {
    reader.ignore(setting_in_force("library").name, Verdict::ignored_beside_drivers,
                  {{"setting", setting_in_force("drivers").name}});
    core.library.clear();
  }
  if (!core.library.empty() && !settings.skipped.empty())
    reader.ignore(setting_in_force("skip_drivers").name, Verdict::ignored_beside_library);
  return settings;
}

std::vector<Subject> default_libraries() {
  std::vector<Subject> libraries;
  for (const char* name = core::default_library_names(os::kFamily); *name != '\0'; name = next_packed(name)) {
    libraries.emplace_back(Subject::Kind::library, name, name);
  }
  const core::Text systems_own = os::systems_own_library();
  if (!systems_own.is_empty()) libraries.emplace_back(Subject::Kind::library, systems_own, systems_own);
  return libraries;
}

bool is_library_in_use(const Candidates& candidates) {
  const auto is_loaded = [](const Subject& library) { return os::loaded_library(library.library.c_str()) != nullptr; };
  return std::any_of(candidates.libraries.begin(), candidates.libraries.end(), is_loaded) ||
         (!candidates.libraries.empty() && !core::preloaded_opencl().is_empty());
}

Candidates find_candidates(const Settings& core, const DriverSettings& settings, Observer& observer) {
  if (os::is_fully_static()) {
    observer.found({Subject::Kind::process, os::executable_path()}, Verdict::fully_static, Step::load);
    return {};
  }
  if (!core.library.empty()) return {{{Subject::Kind::library, core.library, core.library}}, {}, true};

  Candidates candidates;
  Registrations found =
      settings.chosen.empty() ? registered_drivers(observer) : chosen_drivers(settings.chosen, observer);
  // For the drop-in, the system's library is by name this very library.
  if (settings.chosen.empty() && kForm != Form::drop_in) candidates.libraries = default_libraries();
  if (!settings.chosen.empty() && found.drivers.empty() && found.unusable_files.empty()) {
    observer.found({Subject::Kind::driver_list, join(settings.chosen, ", ")}, Verdict::list_is_empty, Step::read);
  }
  if (platform_listing.was_held_at_fork()) bypass_library(candidates, Verdict::bypassed_after_fork, observer);
  if (!candidates.libraries.empty() && would_block_a_loader(found))
    bypass_library(candidates, Verdict::bypassed_for_fifo, observer);
  SystemLoader loader;
  if (os::kFamily == os::Family::unix_like) find_repairs(found, !settings.chosen.empty(), loader, observer);
  candidates.drivers.swap(found.drivers);
  if (!settings.skipped.empty()) skip_drivers(candidates, settings.skipped, observer);
  set_repairs_aside(candidates);

  const bool has_loader = os::kFamily == os::Family::unix_like && !candidates.libraries.empty();
  candidates.library_breaks_icd2 =
      has_loader && candidates.drivers.size() > 1 && loader.is_ocl_icd_2_3_3() && core::preloaded_opencl().is_empty();
  candidates.keeps_order =
      std::any_of(candidates.drivers.begin(), candidates.drivers.end(), has_order_of_windows) ||
      (has_loader && !candidates.repairs.empty() && loader.knows("Khronos") && !loader.is_ocl_icd());
  return candidates;
}

}  // namespace clshim_impl::drivers
