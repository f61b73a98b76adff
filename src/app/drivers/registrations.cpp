#include "app/drivers/registrations.hpp"

#include <algorithm>

#include "app/drivers/icd_file.hpp"
#include "app/os/installation.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::drivers {
namespace {

using NamedBy = Subject::NamedBy;

#if defined(__x86_64__)
#define CLSHIM_FLATPAK_LIBRARIES "/usr/lib/x86_64-linux-gnu"
#elif defined(__i386__)
#define CLSHIM_FLATPAK_LIBRARIES "/usr/lib/i386-linux-gnu"
#else
#define CLSHIM_FLATPAK_LIBRARIES "/usr/lib/aarch64-linux-gnu"
#endif

// Where the loaders of most systems, NixOS, Flatpak, openSUSE and FreeBSD look.
constexpr char kOtherPrefixes[] =
    "/etc\0/run/opengl-driver/etc\0" CLSHIM_FLATPAK_LIBRARIES "/GL\0/usr/share\0/usr/local/etc\0";

bool has_icd_suffix(const std::string& path) { return ends_with(lower_case(path), ".icd"); }

std::string vendor_folder() {
  const std::string chosen = os::trusted_variable("OPENCL_VENDOR_PATH");
  return chosen.empty() ? kSystemVendorFolder : chosen;
}

class Collector {
 public:
  explicit Collector(Observer& observer) : observer_(observer) {}

  void add_registered() {
    named_by = NamedBy::filenames;
    for (const std::string& library : split_list(os::trusted_variable("OCL_ICD_FILENAMES"), os::kListSeparator)) {
      add(library, library);
    }
    if (const std::string vendors = os::trusted_variable("OCL_ICD_VENDORS"); !vendors.empty()) {
      named_by = NamedBy::vendors;
      add_item(vendors);
    } else if (os::kFamily != os::Family::windows && !os::trusted_variable("OPENCL_VENDOR_PATH").empty()) {
      named_by = NamedBy::vendor_path;
      add_folder(vendor_folder());
    } else {
      add_system();
    }
  }

  void add_system() {
    if (os::kFamily == os::Family::windows) {
      named_by = NamedBy::registry;
      for (const auto source : {os::adapter_drivers, os::packaged_drivers, os::registry_drivers}) {
        for (const os::RegistryEntry& entry : source()) add(entry.key, entry.library);
      }
      return;
    }
    const std::size_t first = registrations.drivers.size();
    named_by = NamedBy::file;
    add_folder(kSystemVendorFolder);
    for (std::size_t i = first; i < registrations.drivers.size(); ++i) {
      if (os::file_info(registrations.drivers[i].file).kind == os::FileKind::regular) return;
    }
    named_by = NamedBy::other_folder;
    const auto add_below = [&](std::string_view prefix) {
      const std::string folder = concat({prefix, "/OpenCL/vendors"});
      if (folder != kSystemVendorFolder) add_folder(folder);
    };
    for (const char* prefix = kOtherPrefixes; *prefix != '\0'; prefix = next_packed(prefix)) add_below(prefix);
    if (const std::string conda = os::trusted_variable("CONDA_PREFIX"); !conda.empty()) add_below(conda + "/etc");
  }

  void add_item(const std::string& item) {
    if (os::file_info(item).kind == os::FileKind::folder) {
      add_folder(item);
    } else if (has_icd_suffix(item)) {
      const std::string in_vendor_folder = vendor_folder() + '/' + item;
      const bool is_there = os::is_bare_name(item) && os::file_info(in_vendor_folder).kind != os::FileKind::missing;
      add_icd_file(is_there ? in_vendor_folder : item);
    } else {
      add(item, item);
    }
  }

  Registrations registrations;
  NamedBy named_by = NamedBy::nothing;

 private:
  void add(std::string_view name, std::string_view library) {
    Subject& driver = registrations.drivers.emplace_back(Subject::Kind::driver, name, library);
    driver.named_by = named_by;
    driver.file = os::locate_library(driver.library);
  }

  void add_folder(const std::string& folder) {
    // The reference loaders take a folder as it is stored, and ties between platforms keep that order.
    std::vector<std::string> paths = os::list_folder(folder);
    if (named_by == NamedBy::drivers_setting) std::sort(paths.begin(), paths.end());
    for (const std::string& path : paths) {
      if (has_icd_suffix(path)) {
        add_icd_file(path);
      } else {
        registrations.passed_over.push_back(path);
      }
    }
  }

  void add_icd_file(const std::string& path) {
    IcdFile file = read_icd_file(path);
    if (file.verdict == Verdict::ok && !ends_with(path, ".icd")) file.verdict = Verdict::suffix_in_capitals;
    if (file.verdict != Verdict::ok) {
      Subject subject(Subject::Kind::driver, path, file.library);
      subject.named_by = named_by;
      observer_.found(subject, file.verdict, Step::read);
    }
    if (file.library.empty()) {
      registrations.unusable_files.push_back(path);
    } else {
      add(path, file.library);
      if (file.verdict != Verdict::ok) registrations.untidy_files.push_back(path);
    }
    if (file.verdict == Verdict::registration_is_special) registrations.has_special_file = true;
  }

  Observer& observer_;
};

}  // namespace

const char* const kSystemVendorFolder =
    os::kFamily == os::Family::android ? "/system/vendor/Khronos/OpenCL/vendors" : CLSHIM_VENDOR_FOLDER;

Registrations system_drivers(Observer& observer) {
  Collector collector(observer);
  collector.add_system();
  return std::move(collector.registrations);
}

Registrations registered_drivers(Observer& observer) {
  Collector collector(observer);
  collector.add_registered();
  return std::move(collector.registrations);
}

Registrations chosen_drivers(const std::vector<std::string>& items, Observer& observer) {
  Collector collector(observer);
  for (const std::string& item : items) {
    if (item == "registered") {
      collector.add_registered();
    } else {
      collector.named_by = NamedBy::drivers_setting;
      collector.add_item(item);
    }
  }
  return std::move(collector.registrations);
}

}  // namespace clshim_impl::drivers
