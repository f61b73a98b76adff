#include "app/diagnosis/unused.hpp"

#include <algorithm>

#include "app/drivers/icd_file.hpp"
#include "app/drivers/repair.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

// False if the driver's file is among `files` already.
bool add_new(std::vector<std::string>& files, const std::string& library) {
  const std::string file = library.empty() ? library : os::real_library_file(library);
  const bool is_new = !file.empty() && std::find(files.begin(), files.end(), file) == files.end();
  if (is_new) files.push_back(file);
  return is_new;
}

std::string hiding_variable(const DriverSettings& settings) {
  if (!settings.chosen.empty() && std::count(settings.chosen.begin(), settings.chosen.end(), "registered") == 0)
    return setting_in_force("drivers").name;
  return os::trusted_variable("OCL_ICD_VENDORS").empty() ? "OPENCL_VENDOR_PATH" : "OCL_ICD_VENDORS";
}

// AMD's files lie one folder deeper than the others.
std::vector<std::string> files_in_driver_store() {
  std::vector<std::string> files;
  const std::string store = os::variable("SystemRoot") + R"(\System32\DriverStore\FileRepository)";
  for (const std::string& package : os::list_folder(store)) {
    for (const std::string& entry : os::list_folder(package)) {
      files.push_back(entry);
      if (contains(os::file_name(entry), ".")) continue;
      for (const std::string& file : os::list_folder(entry)) files.push_back(file);
    }
  }
  return files;
}

// An update can leave a driver there without its registration. Older versions stay too, so the newest one counts.
void find_in_driver_store(const std::vector<std::string>& registered_files, std::vector<Finding>& findings) {
  constexpr const char* k64BitNames[] = {"nvopencl64.dll", "amdocl64.dll", "igdrcl64.dll"};
  constexpr const char* k32BitNames[] = {"nvopencl32.dll", "amdocl.dll", "igdrcl32.dll"};
  const std::vector<std::string> stored_files = files_in_driver_store();
  for (const std::string_view name : sizeof(void*) == 8 ? k64BitNames : k32BitNames) {
    const auto has_the_name = [&](const std::string& file) { return lower_case(os::file_name(file)) == name; };
    if (std::any_of(registered_files.begin(), registered_files.end(), has_the_name)) continue;
    std::string newest;
    for (const std::string& file : stored_files) {
      if (has_the_name(file) && os::file_info(file).modified_ns > os::file_info(newest).modified_ns) newest = file;
    }
    if (newest.empty()) continue;
    findings.push_back({{Subject::Kind::driver, newest, newest, newest}, Verdict::unregistered, Step::register_driver});
  }
}

// One copy of each is enough.
void find_unregistered(const drivers::Vendor* vendor, const char* libraries, std::vector<std::string>& files,
                       std::vector<Finding>& findings) {
  for (const std::string& name : split_list(libraries, ' ')) {
    const std::vector<std::string> copies = drivers::installed_copies(name, vendor);
    if (copies.empty() || !add_new(files, copies[0])) continue;
    const Subject driver(Subject::Kind::driver, copies[0], copies[0], copies[0]);
    findings.emplace_back(driver, Verdict::unregistered, Step::register_driver);
  }
}

}  // namespace

std::vector<Finding> find_unused(const Settings& core, const DriverSettings& settings,
                                 const std::vector<Finding>& earlier) {
  std::vector<Finding> findings;
  if (!core.library.empty()) return findings;
  Observer ignoring;
  const drivers::Registrations in_use = settings.chosen.empty() ? drivers::registered_drivers(ignoring)
                                                                : drivers::chosen_drivers(settings.chosen, ignoring);
  std::vector<std::string> files;
  for (const Subject& driver : in_use.drivers) add_new(files, driver.library);
  for (const Finding& finding : earlier) {
    if (finding.subject.kind == Subject::Kind::driver) add_new(files, finding.subject.library);
  }
  // A note, or the copy of a registration that is in use, is of no interest.
  for (const std::string& file : in_use.passed_over) {
    const std::string library = drivers::read_icd_file(file).library;
    if (starts_with(os::file_name(file), ".") || library.empty() || !add_new(files, library)) continue;
    findings.emplace_back(Subject(Subject::Kind::driver, file, library), Verdict::passed_over, Step::register_driver);
  }

  std::vector<std::string> hidden;
  for (const Subject& driver : drivers::system_drivers(ignoring).drivers) {
    if (add_new(files, driver.library)) hidden.push_back(driver.name);
  }
  if (!hidden.empty()) {
    findings.push_back({{Subject::Kind::setting, hiding_variable(settings)},
                        Verdict::hides,
                        Step::none,
                        {{"registrations", join(hidden, ", ")}}});
  }

  if (settings.chosen.empty() && os::kFamily == os::Family::windows) find_in_driver_store(files, findings);
  if (!settings.chosen.empty() || os::kFamily != os::Family::unix_like) return findings;
  for (const drivers::Vendor* vendor : drivers::kGpuMakers)
    find_unregistered(vendor, vendor->libraries, files, findings);
  find_unregistered(nullptr, drivers::kMesa.libraries, files, findings);
  find_unregistered(nullptr, "libpocl.so.2", files, findings);
  return findings;
}

}  // namespace clshim_impl::diagnosis
