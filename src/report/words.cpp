#include "report/words.hpp"

#include <array>
#include <cstdlib>

#include "base/text.hpp"
#include "report/errors.hpp"
#include "report/wordings.hpp"

namespace clshim_core::report {
namespace {

constexpr Column<&Wording::word> kVerdictWords;
constexpr Column<&Wording::detail> kDetails;

constexpr auto kWeights = [] {
  std::array<Weight, std::size(kWordings)> weights{};
  for (const Wording& row : kWordings) weights[static_cast<std::size_t>(row.verdict)] = row.weight;
  return weights;
}();

template <class Enum, std::size_t Count, std::size_t Length>
const char* word_among(const char (&words)[Count][Length], Enum value) {
  static_assert(Count == static_cast<std::size_t>(Enum::count));
  return words[static_cast<std::size_t>(value)];
}

}  // namespace

std::string fact(const Finding& finding, std::size_t index) {
  return index < finding.facts.size() ? finding.facts[index] : std::string();
}

std::string common_filling(std::string_view name, const Finding& finding) {
  const Subject& subject = finding.subject;
  if (name == "step") return concat({"\"", word_of(finding.step), "\""});
  if (name == "which") return subject.name != subject.library ? concat({"names ", subject.library, ", which "}) : "";
  if (name == "error") return error_text(static_cast<cl_int>(std::strtol(fact(finding, 1).c_str(), nullptr, 10)));
  if (name == "printed") return fact(finding, 1).empty() ? "" : ", after printing: " + fact(finding, 1);
  if (name == "among") return fact(finding, 2).empty() ? "" : "; the devices are " + fact(finding, 2);
  if (name == "ending") return expand(kDetails[finding.ending], finding, common_filling);
  if (name == "partners" && finding.facts.size() > 2)
    return join({finding.facts.begin() + 2, finding.facts.end()}, " and ");
  if (name == "term") {
    constexpr std::uint64_t kDay = 86400;
    const std::uint64_t seconds = parse_number(fact(finding, 1)).value_or(0);
    if (seconds > kDay) return std::to_string((seconds + kDay - 1) / kDay) + " days";
    return seconds > kDay / 24 ? "a day" : "an hour";
  }
  return fact(finding, static_cast<std::size_t>(name[0] - '0'));
}

// In one pass, so that braces in a fact stay text.
std::string expand(std::string_view sentence, const Finding& finding, Filling filling) {
  std::string text;
  for (std::size_t open = 0; (open = sentence.find('{')) != std::string_view::npos;) {
    const std::size_t close = sentence.find('}', open);
    text.append(sentence.substr(0, open)).append(filling(sentence.substr(open + 1, close - open - 1), finding));
    sentence.remove_prefix(close + 1);
  }
  return text.append(sentence);
}

Weight weight_of(Verdict verdict) { return kWeights[static_cast<std::size_t>(verdict)]; }

const char* word_of(Verdict verdict) { return kVerdictWords[verdict]; }

const char* word_of(Step step) {
  static constexpr char kWords[][16] = {
      "",      "start", "read", "register", "load", "resolve", "list platforms", "list devices", "create context",
      "build", "run",   "exit"};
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

std::string detail_of(const Finding& finding) { return expand(kDetails[finding.verdict], finding, common_filling); }

std::string way_back_of(const Finding& finding) { return expand(kGetItBack, finding, common_filling); }

}  // namespace clshim_core::report
