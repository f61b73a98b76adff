// Finding the drivers that the system's loader misses.
#include <algorithm>
#include <utility>

#include "app/drivers/candidates.hpp"

namespace clshim_impl::drivers {

// ---- The system's loader ----

bool SystemLoader::knows(std::string_view name) { return contains(content(), name); }

bool SystemLoader::is_ocl_icd() { return knows("OCL Icd free software"); }

bool SystemLoader::is_ocl_icd_2_3_3() {
  using namespace std::string_view_literals;
  return knows(
             "\0"
             "2.3.3\0"sv) &&
         is_ocl_icd();
}

const std::string& SystemLoader::content() {
  constexpr std::size_t kMostBytes = std::size_t{4} << 20;
  if (content_) return *content_;
  for (const char* name = core::default_library_names(os::kFamily); *name != '\0'; name = next_packed(name)) {
    for (const std::string& file : os::library_files(name)) {
      std::string bytes = os::foreign_architecture(file).empty() ? os::read_file(file, kMostBytes).value_or("") : "";
      if (!bytes.empty() && !contains(bytes, core::kUnwrappedResolver)) return content_.emplace(std::move(bytes));
    }
  }
  return content_.emplace();
}

namespace {

using NamedBy = Subject::NamedBy;
using Repair = Subject::Repair;

bool holds(const std::vector<std::string>& list, const std::string& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

// ---- Registrations whose library an upgrade has removed ----

bool is_only_a_version(std::string_view text) { return text.find_first_not_of("0123456789.-") == std::string::npos; }

// Not so for what people write to switch a driver off, such as ";libfoo.so", "//libfoo.so" or "libfoo.so.disabled".
bool looks_like_a_library(const std::string& library) {
  const bool has_sound_start = os::is_bare_name(library) || (os::is_absolute(library) && !starts_with(library, "//"));
  const std::string name = os::file_name(library);
  return has_sound_start && contains(name, ".so") && is_only_a_version(text_after(name, ".so"));
}

// Whether the first part of the path that is missing is still there under a longer name, such as rocm-6.1.0.disabled.
bool was_renamed(std::string path) {
  while (os::is_absolute(path) && os::file_info(os::parent_folder(path)).kind == os::FileKind::missing) {
    path = os::parent_folder(path);
  }
  const std::string missing = os::file_name(path);
  const auto is_it_renamed = [&](const std::string& neighbour) {
    const std::string name = os::file_name(neighbour);
    const std::string_view added = text_after(name, missing);
    const bool has_suffix =
        starts_with(name, missing) && added.find_first_of("._-~ ") == 0 && !is_only_a_version(added);
    return has_suffix || (name != missing && ends_with(name, missing));
  };
  const std::vector<std::string> neighbours = os::list_folder(os::parent_folder(path));
  return std::any_of(neighbours.begin(), neighbours.end(), is_it_renamed);
}

// What a variable names is used as it is, or reported.
bool may_have_moved(const Subject& driver) {
  const bool is_of_system = driver.named_by == NamedBy::file || driver.named_by == NamedBy::other_folder;
  return is_of_system && driver.file.empty() && os::library_files(driver.library).empty() &&
         looks_like_a_library(driver.library) && !was_renamed(driver.library);
}

// Empty if there is none.
std::string first_safe_copy(const std::string& name, const Vendor* vendor) {
  for (const std::string& file : installed_copies(name, vendor)) {
    if (os::is_safe_from_other_users(file)) return file;
  }
  return {};
}

// It tries the same name, then that name with less and less of its version, and then the vendor's usual names.
std::string successor_of(const Subject& driver) {
  std::vector<std::string> names = {os::file_name(driver.library)};
  while (contains(text_after(names.back(), ".so."), "."))
    names.push_back(names.back().substr(0, names.back().rfind('.')));
  const Vendor* const vendor = vendor_of(driver);
  for (const std::string& usual : split_list(vendor != nullptr ? vendor->libraries : "", ' ')) {
    if (stem_of(usual) == stem_of(driver.library)) names.push_back(usual);
  }
  for (const std::string& name : names) {
    if (std::string file = first_safe_copy(name, vendor); !file.empty()) return file;
  }
  return {};
}

void follow_moved_libraries(std::vector<Subject>& drivers) {
  for (Subject& driver : drivers) {
    // An upgrade may add a new registration and leave the old one. Following that would list the devices twice.
    const auto replaces_it = [&](const Subject& other) {
      return stem_of(other.library) == stem_of(driver.library) && !other.file.empty();
    };
    if (!may_have_moved(driver) || std::any_of(drivers.begin(), drivers.end(), replaces_it)) continue;
    driver.file = successor_of(driver);
    if (driver.file.empty()) continue;
    driver.gone = std::exchange(driver.library, driver.file);
    driver.repair = Repair::moved;
  }
}

// ---- Drivers that a person has switched off ----

// People do that by emptying a registration, editing it, renaming it or moving it nearby.
std::vector<std::string> former_registrations(const Registrations& found) {
  std::vector<std::string> nearby = found.passed_over;
  for (const std::string& entry : os::list_folder(os::parent_folder(kSystemVendorFolder))) {
    if (entry != kSystemVendorFolder) nearby.push_back(entry);
  }
  std::vector<std::string> files = found.unusable_files;
  for (const Subject& driver : found.drivers) {
    if (!os::is_file(driver.file)) files.push_back(driver.name);
  }
  for (const std::string& entry : nearby) {
    files.push_back(entry);
    for (const std::string& inside : os::list_folder(entry)) files.push_back(inside);
  }
  return files;
}

// `registration` is the usual name of the driver's .icd file, without that suffix. `libraries` are separated by spaces.
bool is_switched_off(const std::string& registration, const std::string& libraries, const Registrations& found) {
  constexpr std::size_t kMostBytes = 4096;
  for (const std::string& file : former_registrations(found)) {
    const std::string named = read_icd_file(file).library;
    const std::string text = lower_case(named + os::read_file(file, kMostBytes).value_or(""));
    for (const std::string& library : split_list(libraries, ' ')) {
      if (contains(text, lower_case(stem_of(library)))) return true;
    }
    const bool is_of_another_driver = !named.empty() && os::is_file(os::locate_library(named));
    if (!is_of_another_driver && contains(lower_case(os::file_name(file)), lower_case(registration))) return true;
  }
  return false;
}

// ---- Drivers that are named in a way that the loader does not follow ----

// ocl-icd takes the first line as it is. The Khronos loader takes the whole file.
bool is_misread(const Subject& driver, SystemLoader& loader) {
  const std::string start = os::read_file(driver.name, driver.library.size() + 1).value_or("");
  const bool has_clean_first_line = start == driver.library + '\n' || start == driver.library + '\0';
  return !has_clean_first_line || !ends_with(driver.name, ".icd") || !loader.is_ocl_icd();
}

Repair why_loader_misses(const Subject& driver, const Registrations& found, SystemLoader& loader) {
  if (driver.named_by == NamedBy::filenames && !loader.knows("OCL_ICD_FILENAMES")) return Repair::only_in_variable;
  if (driver.named_by == NamedBy::other_folder && !loader.knows(os::parent_folder(driver.name)))
    return Repair::other_folder;
  return holds(found.untidy_files, driver.name) && is_misread(driver, loader) ? Repair::misread : Repair::none;
}

// False if the driver must not be loaded at all.
bool settle_repair(Subject& driver, const Registrations& found, bool are_chosen, SystemLoader& loader,
                   Observer& observer) {
  if (!os::is_file(driver.file)) return true;  // opening it gives the finding
  const Repair missed = why_loader_misses(driver, found, loader);
  const bool needs_trial = missed != Repair::none && !are_chosen && loader.is_installed();
  if (missed == Repair::other_folder) {
    const std::string registration = os::file_name(driver.name);
    if (is_switched_off(registration.substr(0, registration.find('.')), driver.library, found)) return false;
  }
  if (needs_trial || missed == Repair::other_folder || driver.is_repaired()) {
    for (const std::string& file : {driver.named_by == NamedBy::filenames ? driver.file : driver.name, driver.file}) {
      if (os::is_safe_from_other_users(file)) continue;
      observer.on_finding(refusal_of_repair(driver, "other users could have changed " + file,
                                            "If you trust it, let only root write to it and to the folders above it."));
      return false;
    }
  }
  if (!driver.is_repaired()) driver.repair = needs_trial ? missed : part_that_linker_misses(driver);
  return true;
}

// ---- Drivers that nothing names ----

bool has_node(const Vendor& vendor) {
  if (*vendor.nodes == '\0') return os::has_render_node_of(vendor.pci_id);
  const std::vector<std::string> nodes = split_list(vendor.nodes, ' ');
  const auto is_there = [](const std::string& node) { return os::file_info(node).kind != os::FileKind::missing; };
  return std::any_of(nodes.begin(), nodes.end(), is_there);
}

// An unregistered copy of a registered driver counts too, since the registered one may be a release for other devices.
void add_unregistered(const Vendor& vendor, Registrations& found) {
  std::vector<std::string> known_files;
  for (const Subject& driver : found.drivers) {
    if (vendor_of(driver) != &vendor) continue;
    if (driver.named_by == NamedBy::filenames) return;
    known_files.push_back(os::real_path(driver.file));
  }
  const bool is_registered = !known_files.empty();
  for (const std::string& name : split_list(vendor.libraries, ' ')) {
    if (is_registered && has_pattern(name)) continue;  // it would take long, at every start of a healthy machine
    std::vector<std::string> names_taken;
    for (const std::string& file : installed_copies(name, &vendor)) {
      if (holds(names_taken, os::file_name(file))) continue;
      const bool is_new = !holds(known_files, os::real_path(file));
      if (is_new && !os::is_safe_from_other_users(file)) continue;
      names_taken.push_back(os::file_name(file));
      if (!is_new) continue;
      if (is_switched_off(vendor.registration, vendor.libraries, found)) return;
      known_files.push_back(os::real_path(file));
      found.drivers.emplace_back(Subject::Kind::driver, file, file, file).repair = Repair::unregistered;
    }
  }
}

}  // namespace

void find_repairs(Registrations& found, bool are_chosen, SystemLoader& loader, Observer& observer) {
  follow_moved_libraries(found.drivers);
  const bool has_user_chosen = are_chosen || !os::trusted_variable("OCL_ICD_VENDORS").empty() ||
                               !os::trusted_variable("OPENCL_VENDOR_PATH").empty();
  for (const Vendor* vendor : kGpuMakers) {
    if (!has_user_chosen && has_node(*vendor)) add_unregistered(*vendor, found);
  }
  std::vector<Subject> kept;
  for (Subject driver : found.drivers) {
    if (settle_repair(driver, found, are_chosen, loader, observer)) kept.push_back(driver);
  }
  found.drivers.swap(kept);
}

std::string stem_of(const std::string& library) {
  const std::string name = os::file_name(library);
  return name.substr(0, name.find(".so"));
}

std::vector<std::string> installed_copies(const std::string& name, const Vendor* vendor) {
  std::vector<std::string> places = has_pattern(name) ? std::vector<std::string>() : os::library_files(name);
  if (vendor != nullptr) {
    for (const std::string& file : files_of(*vendor, name)) places.push_back(file);
  }
  std::vector<std::string> files;
  for (const std::string& place : places) {
    if (os::is_file(place) && os::foreign_architecture(place).empty()) files.push_back(os::absolute_path(place));
  }
  return files;
}

std::optional<Finding> repair_finding(const Subject& driver) {
  switch (driver.repair) {
    case Repair::unregistered:
      return {{driver, Verdict::repaired_unregistered, Step::register_driver}};
    case Repair::moved:
      return {{driver, Verdict::repaired_path, Step::read, {{"library", driver.library}}}};
    case Repair::only_in_variable:
      return {{driver, Verdict::repaired_variable, Step::register_driver}};
    default:
      return std::nullopt;
  }
}

Finding refusal_of_repair(const Subject& driver, std::string_view reason, std::string_view advice) {
  return {driver, Verdict::not_repaired, Step::register_driver, {{"reason", reason}, {"advice", advice}}};
}

}  // namespace clshim_impl::drivers
