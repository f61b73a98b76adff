// What a person can do about a finding.
#include <algorithm>

#include "diagnosis/diagnosis.hpp"

namespace clshim_impl {

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:";
  if (os::kFamily == os::Family::windows) return std::string(text);  // its `set` would keep the quotes
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  return '\'' + join(split(text, '\''), "'\\''") + '\'';
}

}  // namespace clshim_impl

namespace clshim_impl::diagnosis {

// ---- New registrations ----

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

// ---- Packages ----

namespace {

constexpr char kIntelLegacy[] =
    "Intel's legacy runtime (Debian 12, Ubuntu up to 24.04: intel-opencl-icd; later ones: intel-opencl-icd-legacy1 "
    "from Intel's own compute-runtime releases; Arch: intel-compute-runtime-legacy from the AUR)";

// Empty if its maker has none for it.
std::string packages_of_maker(const os::Gpu& gpu) {
  const Vendor* const maker = maker_of(gpu);
  if (is_dropped(gpu)) return maker == &kIntel ? kIntelLegacy : "";
  return maker != nullptr ? maker->packages : "";
}

}  // namespace

std::string this_bundle() {
  return sandbox() == Sandbox::flatpak ? "this Flatpak" : sandbox() == Sandbox::snap ? "this snap" : "";
}

std::string advice_to_set(std::string_view variable, std::string_view value) {
  return concat({"Set ", variable, "=", shell_word(value)});
}

std::string advice_to_install(const std::string& packages) {
  if (this_bundle().empty()) return concat({"Install ", packages, "."});
  return concat({"The host's packages do not reach into ", this_bundle(), ". Ask its maker to include ",
                 packages.substr(0, packages.find(" (")), "."});
}

std::string advice_to_install(const os::Gpu& gpu, const Machine& machine) {
  if (os::kFamily == os::Family::windows) return "Install the latest driver of the GPU's maker.";
  // NVIDIA's libraries must be those of the host's kernel module.
  if (can_reach(kNvidia, gpu) && sandbox() == Sandbox::flatpak) return kUpdateFlatpak;
  if (can_reach(kNvidia, gpu) && sandbox() == Sandbox::container)
    return concat({"The host needs ", kNvidia.packages, ". ", remedy_in_container(&kNvidia, "")});
  std::vector<std::string> steps;
  if (const std::string own = packages_of_maker(gpu); !own.empty()) steps.push_back(advice_to_install(own));
  if (mesa_driver_for(gpu).empty()) return join(steps, " ");
  if (!steps.empty()) steps.emplace_back("Mesa serves it too.");
  if (!machine.has_rusticl) steps.push_back(advice_to_install(kMesa.packages));
  steps.push_back(advice_to_set("RUSTICL_ENABLE", machine.rusticl_enable_for({gpu})));
  return join(steps, " ");
}

// ---- Remedies ----

namespace {

const char* remedy_for(Verdict verdict) {
  switch (verdict) {
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) \
  case Verdict::name:                                        \
    return remedy;
#include "app/verdicts.def"
#undef CLSHIM_VERDICT
    default:
      return "";
  }
}

std::string advice_to_secure(const std::string& file) {
  return concat({"Other users could have changed ", file,
                 ". If you trust it, let only root write to it and to the folders above it."});
}

// A bare name outlasts an upgrade.
std::string name_to_register(const std::string& library) {
  const std::string bare = os::file_name(library);
  return os::real_library_file(bare) == os::real_library_file(library) ? bare : library;
}

std::string advice_to_register_on_windows(const Finding& finding) {
  const std::string& library = finding.subject.library;
  if (finding.verdict != Verdict::unregistered) return "Save it as UTF-8 without a mark, holding only: " + library;
  return concat({R"(As an administrator, run: reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v ")", library,
                 R"(" /t REG_DWORD /d 0)", sizeof(void*) == 4 ? " /reg:32" : ""});
}

// The command writes a new registration, or a clean one in place of the subject, which it keeps.
std::string advice_to_register(const Finding& finding) {
  if (os::kFamily == os::Family::windows) return advice_to_register_on_windows(finding);
  const Subject& subject = finding.subject;
  if (finding.verdict == Verdict::unregistered && !os::is_safe_from_other_users(subject.file)) {
    return advice_to_secure(subject.file);
  }
  // The files of a bundle are read-only, and a command would change the host's.
  if (!this_bundle().empty()) return advice_to_set("CLSHIM_DRIVERS", "registered:" + subject.library);
  std::string file = finding.fact("new_file");
  std::string first_step;
  if (file.empty()) {
    file = subject.name;
    first_step = concat({"sudo mv -n ", shell_word(file), " ", shell_word(free_file_name(file, ".old")), " && "});
  } else if (os::file_info(os::parent_folder(file)).kind != os::FileKind::folder) {
    first_step = concat({"sudo mkdir -p ", shell_word(os::parent_folder(file)), " && "});
  }
  const bool was_found_by_us = finding.step == Step::register_driver || finding.verdict == Verdict::repaired_path;
  const std::string library = was_found_by_us ? name_to_register(subject.library) : subject.library;
  // echo would interpret backslashes and a leading dash.
  const bool is_plain = shell_word(library) == library && !starts_with(library, "-");
  return concat({"Run: ", first_step, is_plain ? "echo " : "printf '%s\\n' ", shell_word(library), " | sudo tee ",
                 shell_word(file)});
}

std::string remedy_for_no_devices(const std::string& platform) {
  std::vector<std::string> remedies;
  if (platform == "rusticl" && os::variable("RUSTICL_ENABLE").empty()) {
    remedies.emplace_back("Set RUSTICL_ENABLE to your GPU's Mesa driver, such as radeonsi or iris.");
  }
  if (const std::vector<std::string> nodes = os::forbidden_gpu_nodes(); !nodes.empty()) {
    remedies.push_back(advice_to_open(join(nodes, " or ")));
  }
  return remedies.empty() ? "None is needed unless this driver is meant for your hardware." : join(remedies, " ");
}

std::string advice_to_rename(const std::string& file, const std::string& renamed) {
  if (os::kFamily == os::Family::windows) return "Rename it to " + renamed;
  return concat({"Run: sudo mv -n ", shell_word(file), " ", shell_word(renamed)});
}

std::string advice_for_no_driver(bool lacks_loader) {
  if (os::kFamily != os::Family::unix_like) return "Install your GPU's driver.";
  return advice_to_install(lacks_loader ? "your GPU's OpenCL driver and a loader (Debian, Ubuntu: ocl-icd-libopencl1; "
                                          "Fedora, Arch: ocl-icd; openSUSE: libOpenCL1)"
                                        : "your GPU's OpenCL driver, or PoCL to use the processor (Debian, Ubuntu: "
                                          "pocl-opencl-icd; Fedora, Arch, openSUSE: pocl)");
}

std::string advice_to_search(const std::string& folder) {
  return advice_to_set("LD_LIBRARY_PATH", library_path_with(folder));
}

std::string advice_for_unseen(const Finding& finding) {
  if (const std::string other = finding.fact("other_loader"); !other.empty())
    return concat({finding.fact("loader"), " hides another loader, ", other, ". Take the first one away"});
  return os::kFamily == os::Family::windows ? "Update the GPU's driver, which brings a newer OpenCL.dll"
                                            : "Register it in a clean .icd file";
}

std::string phrase_of_remedy(std::string_view name, const Finding& finding) {
  const Subject& subject = finding.subject;
  if (name == "name") return shell_word(subject.name);
  if (name == "file") return shell_word(subject.file);
  if (name == "bits") return sizeof(void*) == 8 ? "64" : "32";
  if (name == "find_devices") return remedy_for_no_devices(finding.fact("platform"));
  if (name == "register") return advice_to_register(finding);
  if (name == "for_others") return "Programs without clshim do not get it. ";
  if (name == "add_folder") return advice_to_search(finding.fact("folder"));
  if (name == "supply_dependency") return advice_to_supply(finding.fact("dependency"), subject);
  if (name == "rewrite")
    return "Remove it, or replace it with a text file that holds the name of the driver's library.";
  if (name == "install_loader" || name == "install_driver") return advice_for_no_driver(name == "install_loader");
  if (name == "reach_unseen") return advice_for_unseen(finding);
  if (name == "or_add_slash") {
    const std::string folder = os::variable("OCL_ICD_VENDORS");
    const bool lacks_slash = os::file_info(folder).kind == os::FileKind::folder && !ends_with(folder, "/");
    return lacks_slash ? " If it is an older Khronos loader, it needs a slash at the end of OCL_ICD_VENDORS." : "";
  }
  if (name == "rename") return advice_to_rename(subject.name, finding.fact("new_file"));
  if (name == "skip" && subject.kind != Subject::Kind::driver) return "Update it.";
  if (name == "skip")
    return "Update it, or keep it out with CLSHIM_SKIP_DRIVERS=" + shell_word(os::file_name(subject.name));
  if (name == "leave_out" && subject.is_repaired()) return "Update or remove it. No program loads it as it is.";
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

std::string advice_to_supply(const std::string& library, const Subject& driver) {
  const std::string folder = os::kFamily == os::Family::unix_like ? drivers::folder_with(library, driver.library) : "";
  if (folder.empty()) return advice_to_install("the package that provides " + library);
  const std::string file = concat({folder, "/", library});
  if (!os::is_safe_from_other_users(file)) return advice_to_secure(file);
  return concat({library, " lies beside the driver. ", advice_to_search(folder)});
}

std::string remedy_of(const Finding& finding) {
  return fill_in(remedy_for(finding.verdict), finding, phrase_of_remedy);
}

}  // namespace clshim_impl::diagnosis
