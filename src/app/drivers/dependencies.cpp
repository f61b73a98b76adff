#include "app/drivers/dependencies.hpp"

#include <algorithm>

#include "app/drivers/vendors.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::drivers {
namespace {

Finding repair_of(const Subject& driver, const std::vector<std::string>& names, const std::string& folder) {
  return {driver, Verdict::repaired_dependency, Step::load, {{"dependency", join(names, ", ")}, {"folder", folder}}};
}

// Opens `library`, and before it whatever that misses. `supplied` gains each name once, which ends any circle.
void* open_supplying(const std::string& library, const std::string& driver_library, std::vector<std::string>& supplied,
                     std::string& error) {
  for (;;) {
    void* const opened = os::open_driver(library, error);
    if (opened != nullptr || os::kFamily != os::Family::unix_like) return opened;
    const std::string name = os::missing_dependency(os::locate_library(library), error);
    const std::string folder = folder_with(name, driver_library);
    const std::string file = concat({folder, "/", name});
    const bool is_new = std::count(supplied.begin(), supplied.end(), name) == 0;
    if (folder.empty() || !is_new || !os::is_safe_from_other_users(file)) return nullptr;
    supplied.push_back(name);
    if (open_supplying(file, driver_library, supplied, error) == nullptr) return nullptr;
  }
}

}  // namespace

std::string folder_with(const std::string& name, const std::string& driver_library) {
  std::string folder = os::parent_folder(os::real_library_file(driver_library));
  const bool is_there = !folder.empty() && os::file_info(concat({folder, "/", name})).kind == os::FileKind::regular;
  return is_there ? folder : "";
}

OpenedLibrary open_with_dependencies(const Subject& driver) {
  OpenedLibrary opened;
  opened.library = open_supplying(driver.library, driver.library, opened.supplied, opened.error);
  return opened;
}

void report_supplied(const Subject& driver, const OpenedLibrary& opened, Observer& observer) {
  if (opened.library == nullptr || opened.supplied.empty()) return;
  observer.on_finding(repair_of(driver, opened.supplied, folder_with(opened.supplied[0], driver.library)));
}

bool may_need_library_beside(const Subject& driver) {
  constexpr std::size_t kBytesWithNames = std::size_t{4} << 20;  // they follow the table of symbols
  const std::string file = os::real_library_file(driver.library);
  if (file.empty() || os::is_searched_for(file, os::parent_folder(file))) return false;
  std::string start;
  for (const std::string& neighbour : os::list_folder(os::parent_folder(file))) {
    const std::string name = os::file_name(neighbour);
    if (!contains(name, ".so") || os::real_path(neighbour) == file) continue;
    if (start.empty()) start = os::read_file(file, kBytesWithNames).value_or("");
    if (contains(start, name + '\0') && os::locate_library(name).empty()) return true;
  }
  return false;
}

void supply_compilers(const Subject& driver, const std::string& file, Observer& observer) {
  const Vendor* const vendor = vendor_of({Subject::Kind::driver, "", file});
  if (vendor == nullptr || *vendor->compilers == '\0') return;
  const std::string real_file = os::real_path(file);
  const std::string folder = os::parent_folder(real_file);
  if (os::is_searched_for(file, folder)) return;

  // Asking for each by name would look, in a watched trial, as if the driver had missed it.
  const std::vector<std::string> neighbours = os::list_folder(folder);
  std::vector<std::string> supplied;
  for (const std::string& pattern : split_list(vendor->compilers, ' ')) {
    const std::string name = replace_all(pattern, "*", text_after(os::file_name(real_file), ".so."));
    const std::string compiler = concat({folder, "/", name});
    const bool is_missed =
        std::count(neighbours.begin(), neighbours.end(), compiler) != 0 && os::locate_library(name).empty();
    if (!is_missed || !os::is_safe_from_other_users(compiler)) continue;
    observer.survives_step(Step::load, driver, [&] {
      std::string ignored;
      if (open_supplying(compiler, file, supplied, ignored) != nullptr) supplied.push_back(name);
    });
  }
  if (!supplied.empty()) observer.on_finding(repair_of(driver, supplied, folder));
}

}  // namespace clshim_impl::drivers
