#include "app/findings/finding_log.hpp"

#include "app/findings/words.hpp"
#include "core/log.hpp"
#include "kit/strings.hpp"

namespace clshim_impl {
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
