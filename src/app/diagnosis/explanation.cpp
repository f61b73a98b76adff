#include "app/diagnosis/explanation.hpp"

#include "app/diagnosis/remedies.hpp"
#include "app/findings/words.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {

std::string Explained::detail() const {
  // These two only repeat that there is nothing.
  const bool is_error_news = !evidence.error.empty() && !starts_with(evidence.error, "CL_DEVICE_NOT_FOUND") &&
                             !starts_with(evidence.error, "CL_PLATFORM_NOT_FOUND");
  return concat({detail_of(finding), is_error_news ? ", with the error " + evidence.error : "", cause.text});
}

std::string Explained::brief() const {
  if (is_bystander) return {};
  if (finding.verdict != Verdict::provides_and_takes_signals) return detail();
  return detail_of({finding.subject, Verdict::provides, Step::none, {{"platform", finding.fact("platform")}}});
}

std::string Explained::remedy() const { return cause.remedy.empty() ? remedy_of(finding) : cause.remedy; }

std::vector<Explained> explain(const std::vector<Finding>& findings, const Retrials& retrials, const Machine& machine) {
  std::vector<Explained> all;
  for (const Finding& finding : findings) {
    Explained& one = all.emplace_back(Explained{finding});
    for (const Evidence& gathered : retrials.evidence) {
      if (gathered.subject_name != finding.subject.name) continue;
      if (is_failed_trial(finding)) one.evidence = gathered;
      one.evidence.cure = gathered.cure;  // a driver that works may still have a device hidden
    }
    one.cause = find_cause(finding, one.evidence, machine);
    const Vendor* const vendor = vendor_of(finding.subject);
    one.is_bystander = one.cause.word == kNoHardware || (finding.verdict == Verdict::unregistered &&
                                                         vendor != nullptr && machine.has_no_work_for(*vendor));
  }
  return all;
}

}  // namespace clshim_impl::diagnosis
