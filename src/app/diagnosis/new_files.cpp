#include "app/diagnosis/new_files.hpp"

#include <algorithm>

#include "app/drivers/repair.hpp"
#include "kit/os/environment.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

std::string folder_for_new_registrations() {
  for (const char* variable : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    std::string chosen = os::trusted_variable(variable);
    if (os::file_info(chosen).kind == os::FileKind::folder) return chosen;
  }
  return drivers::kSystemVendorFolder;
}

std::string usual_name(const Subject& driver) {
  if (const drivers::Vendor* vendor = drivers::vendor_of(driver)) return vendor->registration;
  const std::string stem = drivers::stem_of(driver.library);
  return starts_with(stem, "lib") ? stem.substr(3) : stem;
}

// Empty if the remedy makes none.
std::string new_file_for(const Finding& finding, const std::vector<std::string>& taken) {
  const Subject& subject = finding.subject;
  const Verdict verdict = finding.verdict;
  if (verdict == Verdict::passed_over || verdict == Verdict::suffix_in_capitals) {
    const std::string name = os::file_name(subject.name);
    return free_file_name(concat({os::parent_folder(subject.name), "/", name.substr(0, name.find('.', 1))}), ".icd",
                          taken);
  }
  const bool has_no_registration =
      finding.step == Step::register_driver ||
      (verdict == Verdict::repaired_path && subject.named_by == Subject::NamedBy::filenames);
  if (!has_no_registration) return {};
  return free_file_name(concat({folder_for_new_registrations(), "/", usual_name(subject)}), ".icd", taken);
}

}  // namespace

std::string free_file_name(const std::string& start, const std::string& suffix, const std::vector<std::string>& taken) {
  // The listing shows broken links too, which a command would write through.
  std::vector<std::string> names;
  for (const std::string& path : os::list_folder(os::parent_folder(start))) names.push_back(os::file_name(path));
  for (const std::string& path : taken) names.push_back(os::file_name(path));
  std::string file = start + suffix;
  for (int number = 2; std::count(names.begin(), names.end(), os::file_name(file)) != 0; ++number) {
    file = concat({start, "-", decimal(number), suffix});
  }
  return file;
}

void name_new_files(std::vector<Finding>& findings) {
  std::vector<std::string> taken;
  for (Finding& finding : findings) {
    const std::string file = new_file_for(finding, taken);
    if (file.empty()) continue;
    finding.add_fact("new_file", file);
    taken.push_back(file);
  }
}

}  // namespace clshim_impl::diagnosis
