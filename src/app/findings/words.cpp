#include "app/findings/words.hpp"

#include "kit/strings.hpp"

namespace clshim_impl {
namespace {

const char* sentence_of(Verdict verdict) {
  switch (verdict) {
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) \
  case Verdict::name:                                        \
    return sentence;
#include "app/findings/verdicts.def"
#undef CLSHIM_VERDICT
    default:
      return "";
  }
}

std::string phrase_of_sentence(std::string_view name, const Finding& finding) {
  const Subject& subject = finding.subject;
  if (name == "step") return concat({"\"", word_of(finding.step), "\""});
  if (name == "gone") return subject.gone;
  if (name == "which") return subject.name != subject.library ? concat({"names ", subject.library, ", which "}) : "";
  return finding.fact(name);
}

}  // namespace

// In one pass, so that braces and brackets in a fact stay text.
std::string fill_in(std::string_view text, const Finding& finding, PhraseFor phrase_for) {
  std::string filled;
  std::size_t optional_part = 0;  // where the latest square bracket opened
  bool was_phrase_empty = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') {
      const std::size_t close = text.find('}', at);
      const std::string phrase = phrase_for(text.substr(at + 1, close - at - 1), finding);
      was_phrase_empty = phrase.empty();
      filled += phrase;
      at = close;
    } else if (text[at] == '[') {
      optional_part = filled.size();
    } else if (text[at] == ']') {
      if (was_phrase_empty) filled.resize(optional_part);
    } else {
      filled += text[at];
    }
  }
  return filled;
}

Weight weight_of(Verdict verdict) {
  static constexpr Weight kWeights[] = {
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) Weight::weight,
#include "app/findings/verdicts.def"
#undef CLSHIM_VERDICT
  };
  return kWeights[static_cast<std::size_t>(verdict)];
}

const char* word_of(Verdict verdict) {
  switch (verdict) {
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) \
  case Verdict::name:                                        \
    return word;
#include "app/findings/verdicts.def"
#undef CLSHIM_VERDICT
    default:
      return "";
  }
}

const char* word_of(Step step) {
  static constexpr const char* kWords[] = {"",        "start",          "read",         "register",       "load",
                                           "resolve", "list platforms", "list devices", "create context", "build",
                                           "run",     "idle",           "exit",         "images"};
  static_assert(std::size(kWords) == static_cast<std::size_t>(Step::count));
  return kWords[static_cast<std::size_t>(step)];
}

const char* word_of(Subject::Kind kind) {
  static constexpr const char* kWords[] = {"library", "library", "driver", "driver", "layer", "setting", "process"};
  static_assert(std::size(kWords) == static_cast<std::size_t>(Subject::Kind::count));
  return kWords[static_cast<std::size_t>(kind)];
}

std::string error_text(cl_int code) { return concat({clshim_error_name(code), " (", decimal(code), ")"}); }

std::string name_of(const Subject& subject) {
  if (subject.kind == Subject::Kind::resolver) return "of the application's resolver";
  return subject.kind == Subject::Kind::driver_list ? "list " + subject.name : subject.name;
}

std::string detail_of(const Finding& finding) {
  return fill_in(sentence_of(finding.verdict), finding, phrase_of_sentence);
}

std::string clause_of(const Finding& finding) {
  return concat({word_of(finding.subject.kind), " ", name_of(finding.subject), " ", detail_of(finding)});
}

}  // namespace clshim_impl
