#include "app/findings.hpp"

#include <new>

namespace clshim_impl {

// ---- Findings ----

Subject::Subject(Kind kind_of_subject, std::string_view known_as, std::string_view named_library,
                 std::string_view library_file)
    : kind(kind_of_subject), name(known_as), library(named_library), file(library_file) {}

Finding::Finding(const Subject& about, Verdict its_verdict, Step failed_step, Facts its_facts)
    : subject(about), verdict(its_verdict), step(failed_step) {
  for (const auto& [name, value] : its_facts) add_fact(name, value);
}

void Finding::add_fact(std::string_view name, std::string_view value) { facts.emplace_back(name, value); }

std::string Finding::fact(std::string_view name) const {
  for (const auto& [its_name, value] : facts) {
    if (its_name == name) return value;
  }
  return {};
}

// ---- Words ----

namespace {

const char* sentence_of(Verdict verdict) {
  switch (verdict) {
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) \
  case Verdict::name:                                        \
    return sentence;
#include "app/verdicts.def"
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
#include "app/verdicts.def"
#undef CLSHIM_VERDICT
  };
  return kWeights[static_cast<std::size_t>(verdict)];
}

const char* name_of(Verdict verdict) {
  const char* name =
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) #name "\0"
#include "app/verdicts.def"
#undef CLSHIM_VERDICT
      ;
  for (auto earlier = static_cast<int>(verdict); earlier > 0; --earlier) name = next_packed(name);
  return name;
}

std::optional<Verdict> verdict_named(std::string_view wanted) {
  const char* name = name_of(Verdict{});
  for (int number = 0; *name != '\0'; ++number, name = next_packed(name)) {
    if (wanted == name) return static_cast<Verdict>(number);
  }
  return std::nullopt;
}

const char* word_of(Verdict verdict) {
  switch (verdict) {
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) \
  case Verdict::name:                                        \
    return word;
#include "app/verdicts.def"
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

// ---- Observers ----

namespace {

std::unique_ptr<Finding> finding_for_exception(Step step, const Subject& subject, const char* message) {
  note_caught_exception();
  auto thrown = std::make_unique<Finding>(subject, Verdict::exception, step, Facts{{"message", message}});
  thrown->notice = "It is left out until the program starts again. An update of it may help.";
  return thrown;
}

}  // namespace

void Observer::announce(Step step, const Subject& subject) {
  take_step(step, subject, [] {});
}

void Observer::found(const Subject& subject, Verdict verdict, Step step, Facts facts) {
  on_finding({subject, verdict, step, facts});
}

std::unique_ptr<Finding> Observer::try_step(Step step, const Subject& subject, Work work) try {
  take_step(step, subject, work);
  return nullptr;
} catch (const std::exception& error) {
  // Our own lack of memory is no fault of the driver. The address of the message tells our bad_alloc from a driver's.
  if (error.what() == std::bad_alloc().what()) throw;
  return finding_for_exception(step, subject, error.what());
} catch (...) {
  return finding_for_exception(step, subject, "");
}

bool Observer::survives_step(Step step, const Subject& subject, Work work) {
  const std::unique_ptr<Finding> thrown = try_step(step, subject, work);
  if (thrown) on_finding(*thrown);
  return !thrown;
}

void ObserverPair::take_step(Step step, const Subject& subject, Work work) {
  const auto through_second = [&] { second_ != nullptr ? second_->take_step(step, subject, work) : work(); };
  first_ != nullptr ? first_->take_step(step, subject, through_second) : through_second();
}

void ObserverPair::on_finding(const Finding& finding) {
  if (first_ != nullptr) first_->on_finding(finding);
  if (second_ != nullptr) second_->on_finding(finding);
}

void Journal::on_finding(const Finding& finding) {
  findings.push_back(finding);
  ObserverPair::on_finding(finding);
}

// ---- The log ----

namespace {

std::string with_its_file(const Subject& subject) {
  std::string text = concat({word_of(subject.kind), " ", name_of(subject)});
  const std::string& file = subject.file.empty() ? subject.library : subject.file;
  if (!file.empty() && file != subject.name) text += concat({" (", file, ")"});
  return text;
}

void log_step(Step step, const Subject& subject) try {
  if (!is_logged(CLSHIM_LOG_DEBUG)) return;
  if (step == Step::start) return log(CLSHIM_LOG_DEBUG, {"starting ", subject.name});
  log(CLSHIM_LOG_DEBUG, {"about to ", word_of(step), ": ", with_its_file(subject)});
} catch (const std::exception&) {  // without memory the step is taken unlogged
}

class FindingLog final : public Observer {
 public:
  void take_step(Step step, const Subject& subject, Work work) override {
    log_step(step, subject);
    work();
  }

  void on_finding(const Finding& finding) override {
    const std::string detail = detail_of(finding);
    if (finding.notice) {
      const bool is_setting = finding.subject.kind == Subject::Kind::setting;
      const std::string clause = is_setting ? concat({finding.subject.name, " ", detail}) : "the " + clause_of(finding);
      return tell_user({trim(concat({clause, ". ", *finding.notice}))});
    }
    const Verdict verdict = finding.verdict;
    const bool is_normal = verdict == Verdict::ok || verdict == Verdict::provides || verdict == Verdict::absent ||
                           verdict == Verdict::no_devices || verdict == Verdict::skipped;
    log(is_normal ? CLSHIM_LOG_INFO : CLSHIM_LOG_WARN,
        {with_its_file(finding.subject), ": ", word_of(verdict), detail.empty() ? "" : ": ", detail});
  }
} the_finding_log;

}  // namespace

Observer& finding_log() { return the_finding_log; }

}  // namespace clshim_impl
