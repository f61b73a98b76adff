#include "report/words.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "os/files.hpp"
#include "os/system.hpp"
#include "report/errors.hpp"
#include "report/verdicts.hpp"

namespace clshim_core::report {
namespace {

std::string expand(std::string_view sentence, const Finding& finding);

// A finding from a damaged transcript may lack its facts.
std::string fact(const Finding& finding, std::size_t index) {
  return index < finding.facts.size() ? finding.facts[index] : std::string();
}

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

// What a name in braces stands for.
std::string filling(std::string_view name, const Finding& finding) {
  const Subject& subject = finding.subject;
  const bool is_registration = subject.name != subject.library;
  if (name == "name") return shell_word(subject.name);
  if (name == "file") return shell_word(subject.file);
  if (name == "step") return concat({"\"", word_of(finding.step), "\""});
  if (name == "bits") return sizeof(void*) == 8 ? "64" : "32";
  if (name == "which") return is_registration ? concat({"names ", subject.library, ", which "}) : "";
  if (name == "error") return error_text(static_cast<cl_int>(std::strtol(fact(finding, 1).c_str(), nullptr, 10)));
  if (name == "printed") return fact(finding, 1).empty() ? "" : ", after printing: " + fact(finding, 1);
  if (name == "ending") return expand(wording_of(finding.ending).detail, finding);
  if (name == "partners" && finding.facts.size() > 2)
    return join({finding.facts.begin() + 2, finding.facts.end()}, " and ");
  if (name == "term") {
    constexpr std::uint64_t kDay = 86400;
    const std::uint64_t seconds = parse_number(fact(finding, 1)).value_or(0);
    if (seconds > kDay) return std::to_string((seconds + kDay - 1) / kDay) + " days";
    return seconds > kDay / 24 ? "a day" : "an hour";
  }
  if (name == "devices") return remedy_for_no_devices(fact(finding, 0));
  if (name == "register")
    return register_command(subject.library, finding.facts.empty() ? subject.name : finding.facts[0]);
  if (name == "leave_out") return "Update or remove it. CLSHIM_GUARD=1 makes programs that use clshim leave it out.";
  if (name == "reinstall") {
    return is_registration && subject.kind == Subject::Kind::driver
               ? "Reinstall the driver, or remove this registration."
               : "Reinstall it, or correct the name.";
  }
  return fact(finding, static_cast<std::size_t>(name[0] - '0'));
}

// In one pass, so that braces in a fact stay text.
std::string expand(std::string_view sentence, const Finding& finding) {
  std::string text;
  for (std::size_t open = 0; (open = sentence.find('{')) != std::string_view::npos;) {
    const std::size_t close = sentence.find('}', open);
    text.append(sentence.substr(0, open)).append(filling(sentence.substr(open + 1, close - open - 1), finding));
    sentence.remove_prefix(close + 1);
  }
  return text.append(sentence);
}

template <class Enum, std::size_t Count, std::size_t Length>
const char* word_among(const char (&words)[Count][Length], Enum value) {
  static_assert(Count == static_cast<std::size_t>(Enum::count));
  return words[static_cast<std::size_t>(value)];
}

}  // namespace

Weight weight_of(Verdict verdict) { return wording_of(verdict).weight; }

const char* word_of(Verdict verdict) { return wording_of(verdict).word; }

const char* word_of(Step step) {
  static constexpr char kWords[][16] = {"",        "start",          "read",         "register",       "load",
                                        "resolve", "list platforms", "list devices", "create context", "build",
                                        "run"};
  return word_among(kWords, step);
}

const char* word_of(Subject::Kind kind) {
  static constexpr char kWords[][8] = {"library", "library", "driver", "driver", "layer", "setting", "process"};
  return word_among(kWords, kind);
}

const char* word_of(Origin origin) {
  static constexpr char kWords[][9] = {"none", "library", "resolver", "drivers"};
  return word_among(kWords, origin);
}

std::string name_of(const Subject& subject) {
  if (subject.kind == Subject::Kind::resolver) return "of the application's resolver";
  return subject.kind == Subject::Kind::driver_list ? "list " + subject.name : subject.name;
}

std::string detail_of(const Finding& finding) { return expand(wording_of(finding.verdict).detail, finding); }

std::string remedy_of(const Finding& finding) { return expand(wording_of(finding.verdict).remedy, finding); }

}  // namespace clshim_core::report
