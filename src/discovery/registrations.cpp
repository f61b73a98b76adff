#include "discovery/registrations.hpp"

#include "base/text.hpp"
#include "discovery/icd_file.hpp"
#include "os/files.hpp"
#include "os/system.hpp"

namespace clshim::discovery {
namespace {

bool has_icd_suffix(const std::string& path) { return ends_with(path, ".icd"); }

std::string vendor_folder() {
  std::string chosen = os::trusted_variable("OPENCL_VENDOR_PATH");
  if (!chosen.empty()) return chosen;
  return os::kFamily == os::Family::android ? "/system/vendor/Khronos/OpenCL/vendors" : kSystemVendorFolder;
}

class Collector {
 public:
  explicit Collector(std::vector<Finding>& findings) : findings_(findings) {}

  void add_registered() {
    for (const std::string& library : split_list(os::trusted_variable("OCL_ICD_FILENAMES"), os::kListSeparator)) {
      drivers.push_back({library, library});
    }
    if (const std::string vendors = os::trusted_variable("OCL_ICD_VENDORS"); !vendors.empty()) {
      add_item(vendors);
    } else if (os::kFamily == os::Family::windows) {
      for (const os::RegistryEntry& entry : os::registry_drivers()) drivers.push_back({entry.key, entry.library});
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
      drivers.push_back({item, item});
    }
  }

  std::vector<Candidate> drivers;

 private:
  void add_folder(const std::string& folder) {
    for (const std::string& path : os::list_folder(folder)) {
      if (has_icd_suffix(path)) add_icd_file(path);
    }
  }

  void add_icd_file(const std::string& path) {
    const auto report = [&](const char* verdict, const std::string& detail, const std::string& remedy) {
      findings_.push_back({"driver", path, "", verdict, "read", detail, remedy});
    };
    const std::string rewrite =
        "Remove it, or replace it with a text file that holds the name of the driver's library.";
    const os::FileInfo info = os::file_info(path);
    if (info.kind == os::FileKind::missing) return report("stale-path", "does not exist, or is a broken link", rewrite);
    if (info.kind == os::FileKind::folder) return report("folder", "is a folder", rewrite);
    if (info.kind == os::FileKind::special) return report("special-file", "is a FIFO, socket or device", rewrite);
    if (info.size > kMaxIcdFileBytes) return report("too-large", "is larger than 64 KiB", rewrite);
    const auto bytes = os::read_file(path, kMaxIcdFileBytes);
    if (!bytes) return report("unreadable", "cannot be read by this user", "Run: sudo chmod a+r " + shell_word(path));

    const IcdFile file = parse_icd_file(*bytes);
    if (file.fault == IcdFile::Fault::binary) return report("binary-file", "is not a text file", rewrite);
    if (file.fault == IcdFile::Fault::empty) return report("empty", "names no library", rewrite);
    if (!file.oddity.empty()) {
      report("misread", file.oddity + ", so a system loader may skip it", register_command(file.library, path));
    }
    drivers.push_back({path, file.library});
  }

  std::vector<Finding>& findings_;
};

}  // namespace

std::string register_command(const std::string& library, const std::string& icd_file) {
  if (os::kFamily == os::Family::windows) return "Save it as UTF-8 without a mark, holding only: " + library;
  const std::string folder = os::parent_folder(icd_file);
  const bool has_folder = folder.empty() || os::file_info(folder).kind == os::FileKind::folder;
  // echo would interpret backslashes and a leading dash.
  const bool plain = shell_word(library) == library && !starts_with(library, "-");
  return "Run: " + (has_folder ? "" : "sudo mkdir -p " + shell_word(folder) + " && ") +
         (plain ? "echo " : "printf '%s\\n' ") + shell_word(library) + " | sudo tee " + shell_word(icd_file);
}

std::vector<Candidate> registered_drivers(std::vector<Finding>& findings) {
  return chosen_drivers({"registered"}, findings);
}

std::vector<Candidate> chosen_drivers(const std::vector<std::string>& items, std::vector<Finding>& findings) {
  Collector collector(findings);
  for (const std::string& item : items) {
    if (item == "registered") {
      collector.add_registered();
    } else {
      collector.add_item(item);
    }
  }
  return collector.drivers;
}

}  // namespace clshim::discovery
