#include "app/diagnosis/remedies.hpp"

#include "app/diagnosis/shell_word.hpp"
#include "app/diagnosis/unused.hpp"
#include "app/findings/settings_reader.hpp"
#include "app/findings/words.hpp"
#include "app/os/gpus.hpp"
#include "app/os/system.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

const char* remedy_for(Verdict verdict) {
  switch (verdict) {
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) \
  case Verdict::name:                                        \
    return remedy;
#include "app/findings/verdicts.def"
#undef CLSHIM_VERDICT
    default:
      return "";
  }
}

// The command that writes a clean registration.
std::string register_command(const std::string& library, const std::string& icd_file) {
  if (icd_file == kVendorsKey)
    return concat({"As an administrator, run: reg add ", kVendorsKey, " /v \"", library, "\" /t REG_DWORD /d 0"});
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

std::string phrase_of_remedy(std::string_view name, const Finding& finding) {
  const Subject& subject = finding.subject;
  if (name == "name") return shell_word(subject.name);
  if (name == "file") return shell_word(subject.file);
  if (name == "bits") return sizeof(void*) == 8 ? "64" : "32";
  if (name == "find_devices") return remedy_for_no_devices(finding.fact("platform"));
  if (name == "register") {
    const std::string new_file = finding.fact("registration");
    return register_command(subject.library, new_file.empty() ? subject.name : new_file);
  }
  if (name == "rewrite")
    return "Remove it, or replace it with a text file that holds the name of the driver's library.";
  if (name == "install_loader") {
    return os::kFamily == os::Family::unix_like
               ? "Install an OpenCL loader (Debian, Ubuntu: ocl-icd-libopencl1) and your GPU's OpenCL driver."
               : "Install your GPU's driver.";
  }
  if (name == "or_add_slash") {
    const std::string folder = os::variable("OCL_ICD_VENDORS");
    const bool lacks_slash = os::file_info(folder).kind == os::FileKind::folder && !ends_with(folder, "/");
    return lacks_slash ? " If it is an older Khronos loader, it needs a slash at the end of OCL_ICD_VENDORS." : "";
  }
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
  return finding.fact(name);
}

}  // namespace

const char* word_for(Subject::NamedBy named_by) {
  if (named_by == Subject::NamedBy::drivers_setting && !is_set_by_variable("drivers")) return "option";
  constexpr const char* kWords[] = {
      "", "file", "registry", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "CLSHIM_DRIVERS", "file"};
  static_assert(std::size(kWords) == static_cast<std::size_t>(Subject::NamedBy::count));
  return kWords[static_cast<std::size_t>(named_by)];
}

const char* word_for(Origin origin) {
  constexpr const char* kWords[] = {"none", "library", "resolver", "drivers"};
  static_assert(std::size(kWords) == static_cast<std::size_t>(Origin::count));
  return kWords[static_cast<std::size_t>(origin)];
}

std::string remedy_of(const Finding& finding) {
  return fill_in(remedy_for(finding.verdict), finding, phrase_of_remedy);
}

}  // namespace clshim_impl::diagnosis
