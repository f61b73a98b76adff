#include "app/drivers/repair.hpp"

#include <algorithm>
#include <utility>

#include "app/drivers/icd_file.hpp"
#include "app/os/gpus.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::drivers {
namespace {

using Repair = Subject::Repair;

// Empty if there is none.
std::string first_safe_copy(const std::string& name, const Vendor* vendor) {
  for (const std::string& file : installed_copies(name, vendor)) {
    if (os::is_safe_from_other_users(file)) return file;
  }
  return {};
}

// A library that the user has named directly is used as it is, or reported.
bool may_be_followed(const Subject& driver) {
  const bool is_registration = driver.name != driver.library && driver.named_by != Subject::NamedBy::drivers_setting;
  return is_registration || driver.named_by == Subject::NamedBy::filenames;
}

bool is_gone(const Subject& driver) { return os::library_files(driver.library).empty(); }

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

bool has_node(const Vendor& vendor) {
  if (*vendor.nodes == '\0') return os::has_render_node_of(vendor.pci_id);
  const std::vector<std::string> nodes = split_list(vendor.nodes, ' ');
  const auto is_there = [](const std::string& node) { return os::file_info(node).kind != os::FileKind::missing; };
  return std::any_of(nodes.begin(), nodes.end(), is_there);
}

bool is_former_registration(const std::string& file, const Vendor& vendor) {
  constexpr std::size_t kMostBytes = 4096;
  const std::string named = read_icd_file(file).library;
  if (!named.empty()) return vendor_of({Subject::Kind::driver, "", named}) == &vendor;
  const std::string first_library = split(vendor.libraries, ' ')[0];
  return contains(lower_case(os::file_name(file)), vendor.registration) ||
         contains(os::read_file(file, kMostBytes).value_or(""), stem_of(first_library));
}

// People switch a driver off by emptying its registration, commenting it out, renaming it or moving it nearby.
bool is_switched_off(const Vendor& vendor, const Registrations& registered) {
  std::vector<std::string> nearby = registered.passed_over;
  for (const std::string& entry : os::list_folder(os::parent_folder(kSystemVendorFolder))) {
    if (entry != kSystemVendorFolder) nearby.push_back(entry);
  }
  std::vector<std::string> files = registered.unusable_files;
  for (const std::string& entry : nearby) {
    files.push_back(entry);
    for (const std::string& inside : os::list_folder(entry)) files.push_back(inside);
  }
  return std::any_of(files.begin(), files.end(),
                     [&](const std::string& file) { return is_former_registration(file, vendor); });
}

// An unregistered copy of a driver is a spare too, since the registered one may be a release for other devices.
void add_spares(const Vendor& vendor, const Registrations& registered, std::vector<Subject>& spares) {
  std::vector<std::string> known_files;
  for (const Subject& driver : registered.drivers) {
    if (vendor_of(driver) == &vendor) known_files.push_back(os::real_library_file(driver.library));
  }
  for (const std::string& name : split_list(vendor.libraries, ' ')) {
    const std::string file = first_safe_copy(name, &vendor);
    if (file.empty() || std::count(known_files.begin(), known_files.end(), os::real_path(file)) != 0) continue;
    if (is_switched_off(vendor, registered)) return;
    known_files.push_back(os::real_path(file));
    spares.emplace_back(Subject::Kind::driver, file, file).repair = Repair::unregistered;
  }
}

}  // namespace

std::string stem_of(const std::string& library) {
  const std::string name = os::file_name(library);
  return name.substr(0, name.find(".so"));
}

std::vector<std::string> installed_copies(const std::string& name, const Vendor* vendor) {
  std::vector<std::string> places = os::library_files(name);
  for (const std::string& folder : vendor != nullptr ? folders_of(*vendor) : std::vector<std::string>()) {
    places.push_back(concat({folder, "/", name}));
  }
  std::vector<std::string> files;
  for (const std::string& place : places) {
    const bool is_file = os::file_info(place).kind == os::FileKind::regular;
    if (is_file && os::foreign_architecture(place).empty()) files.push_back(os::absolute_path(place));
  }
  return files;
}

void follow_moved_libraries(std::vector<Subject>& drivers) {
  for (Subject& driver : drivers) {
    if (!may_be_followed(driver) || !is_gone(driver)) continue;
    // An upgrade may add a new registration and leave the old one. Following that would list the devices twice.
    const auto replaces_it = [&](const Subject& other) {
      return stem_of(other.library) == stem_of(driver.library) && !os::locate_library(other.library).empty();
    };
    const std::string successor = std::any_of(drivers.begin(), drivers.end(), replaces_it) ? "" : successor_of(driver);
    if (successor.empty()) continue;
    driver.gone = std::exchange(driver.library, successor);
    driver.repair = Repair::moved;
  }
}

std::vector<Subject> find_spares(const Registrations& registered) {
  std::vector<Subject> spares;
  for (const Vendor* vendor : kGpuMakers) {
    if (has_node(*vendor)) add_spares(*vendor, registered, spares);
  }
  return spares;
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

}  // namespace clshim_impl::drivers
