#include "discovery/registrations.hpp"

#include "base/text.hpp"
#include "discovery/icd_file.hpp"
#include "os/files.hpp"
#include "os/system.hpp"

namespace clshim_core::discovery {
namespace {

bool has_icd_suffix(const std::string& path) { return ends_with(path, ".icd"); }

std::string vendor_folder() {
  std::string chosen = os::trusted_variable("OPENCL_VENDOR_PATH");
  if (!chosen.empty()) return chosen;
  return os::kFamily == os::Family::android ? "/system/vendor/Khronos/OpenCL/vendors" : kSystemVendorFolder;
}

class Collector {
 public:
  Collector(os::Order order, Observer& observer) : order_(order), observer_(observer) {}

  void add_registered() {
    for (const std::string& library : split_list(os::trusted_variable("OCL_ICD_FILENAMES"), os::kListSeparator)) {
      add(library, library);
    }
    if (const std::string vendors = os::trusted_variable("OCL_ICD_VENDORS"); !vendors.empty()) {
      add_item(vendors);
    } else if (os::kFamily == os::Family::windows) {
      for (const os::RegistryEntry& entry : os::registry_drivers()) add(entry.key, entry.library);
    } else {
      add_folder(vendor_folder());
    }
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

 private:
  void add(std::string_view name, std::string_view library) {
    registrations.drivers.push_back({Subject::Kind::driver, name, library});
  }

  void add_folder(const std::string& folder) {
    for (const std::string& path : os::list_folder(folder, order_)) {
      if (has_icd_suffix(path)) add_icd_file(path);
    }
  }

  void add_icd_file(const std::string& path) {
    const IcdFile file = read_icd_file(path);
    if (file.verdict != Verdict::ok) {
      observer_.found({Subject::Kind::driver, path, file.library}, file.verdict, Step::read);
    }
    if (!file.library.empty()) add(path, file.library);
    if (file.library.empty()) registrations.has_unusable_file = true;
    if (file.verdict == Verdict::registration_is_special) registrations.has_special_file = true;
  }

  os::Order order_;
  Observer& observer_;
};

}  // namespace

Registrations registered_drivers(Observer& observer) {
  Collector collector(os::Order::as_stored, observer);
  collector.add_registered();
  return std::move(collector.registrations);
}

Registrations chosen_drivers(const std::vector<std::string>& items, Observer& observer) {
  Collector collector(os::Order::by_name, observer);
  for (const std::string& item : items) {
    if (item == "registered") {
      collector.add_registered();
    } else {
      collector.add_item(item);
    }
  }
  return std::move(collector.registrations);
}

}  // namespace clshim_core::discovery
