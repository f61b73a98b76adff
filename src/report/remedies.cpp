// Remedies, and the other words that loading itself never needs.
#include "base/text.hpp"
#include "os/files.hpp"
#include "report/wordings.hpp"

namespace clshim_core::report {
namespace {

constexpr Column<&Wording::remedy> kRemedies;

// The command that writes a clean registration.
std::string register_command(const std::string& library, const std::string& icd_file) {
  if (os::kFamily == os::Family::windows) return "Save it as UTF-8 without a mark, holding only: " + library;
  std::string command = "Run: ";
  const std::string folder = os::parent_folder(icd_file);
  if (!folder.empty() && os::file_info(folder).kind != os::FileKind::folder) {
    command += concat({"sudo mkdir -p ", shell_word(folder), " && "});
  }
  // echo would interpret backslashes and a leading dash.
  const bool plain = shell_word(library) == library && !starts_with(library, "-");
  return concat(
      {command, plain ? "echo " : "printf '%s\\n' ", shell_word(library), " | sudo tee ", shell_word(icd_file)});
}

std::string remedy_for_no_devices(const std::string& platform) {
  std::vector<std::string> remedies;
  if (platform == "rusticl" && os::variable("RUSTICL_ENABLE").empty()) {
    remedies.emplace_back("Set RUSTICL_ENABLE to your GPU's Mesa driver, such as radeonsi or iris.");
  }
  if (const std::vector<std::string> nodes = os::forbidden_gpu_nodes(); !nodes.empty()) {
    remedies.push_back(concat({"This user cannot open ", join(nodes, " or "),
                               ": join the group that owns it, usually render or video, and log in again."}));
  }
  return remedies.empty() ? "None is needed unless this driver is meant for your hardware." : join(remedies, " ");
}

std::string remedy_for_wrong_name(const std::string& file) {
  const std::string name = os::file_name(file);
  const std::string renamed = concat({os::parent_folder(file), "/", name.substr(0, name.find('.', 1)), ".icd"});
  if (os::file_info(renamed).kind != os::FileKind::missing) return "None is needed if it is a copy of " + renamed + '.';
  if (os::kFamily == os::Family::windows) return "Rename it to " + renamed;
  return concat({"Run: sudo mv ", shell_word(file), " ", shell_word(renamed)});
}

std::string remedy_filling(std::string_view name, const Finding& finding) {
  const Subject& subject = finding.subject;
  if (name == "name") return shell_word(subject.name);
  if (name == "file") return shell_word(subject.file);
  if (name == "bits") return sizeof(void*) == 8 ? "64" : "32";
  if (name == "devices") return remedy_for_no_devices(fact(finding, 0));
  if (name == "register")
    return register_command(subject.library, finding.facts.empty() ? subject.name : finding.facts[0]);
  if (name == "rename") return remedy_for_wrong_name(subject.name);
  if (name == "skip" && subject.kind != Subject::Kind::driver) return "Update it.";
  if (name == "skip")
    return "Update it, or keep it out with CLSHIM_SKIP_DRIVERS=" + shell_word(os::file_name(subject.name));
  if (name == "leave_out") return "Update or remove it. CLSHIM_GUARD=1 makes programs that use clshim leave it out.";
  if (name == "reinstall") {
    return subject.name != subject.library && subject.kind == Subject::Kind::driver
               ? "Reinstall the driver, or remove this registration."
               : "Reinstall it, or correct the name.";
  }
  return common_filling(name, finding);
}

}  // namespace

const char* word_of(Subject::NamedBy named_by) {
  constexpr const char* kWords[] = {
      "", "file", "registry", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "CLSHIM_DRIVERS", "file"};
  static_assert(std::size(kWords) == static_cast<std::size_t>(Subject::NamedBy::count));
  return kWords[static_cast<std::size_t>(named_by)];
}

std::string why_hidden(const DeviceReport& device) {
  if (device.rank != kHidden) return {};
  if (device.excluding_term.empty()) return "no term of CLSHIM_DEVICES matches it";
  return concat({"CLSHIM_DEVICES has \"", device.excluding_term, "\""});
}

std::string why_nothing_is_picked(const Finding& of_selector) {
  if (of_selector.verdict == Verdict::not_a_selector) return "the selector " + detail_of(of_selector);
  return expand("no device matches \"{0}\" among {2}", of_selector, common_filling);
}

std::string why_unusable(const DeviceReport& device) {
  return concat(
      {"the best match, ", device.name, ", ", device.has_failed ? "has failed its trial" : "is not available"});
}

std::string remedy_of(const Finding& finding) { return expand(kRemedies[finding.verdict], finding, remedy_filling); }

}  // namespace clshim_core::report
