#include "app/diagnosis/explanation.hpp"

#include <algorithm>

#include "app/diagnosis/remedies.hpp"
#include "app/drivers/repair.hpp"
#include "app/findings/words.hpp"
#include "app/os/libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

// Reinstalling does not help a registration whose driver is here under another path. Empty if it is not.
std::string advice_for_leftover(const Finding& stale, const std::vector<Finding>& findings) {
  if (stale.verdict != Verdict::missing_file && stale.verdict != Verdict::not_on_search_path) return {};
  for (const Finding& other : findings) {
    const std::string& library = other.subject.library;
    if (drivers::stem_of(library) != drivers::stem_of(stale.subject.library)) continue;
    const std::string file = os::locate_library(library);
    if (!file.empty()) return concat({"The driver is now ", file, ". Remove this entry, which is left over."});
  }
  return {};
}

}  // namespace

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

std::string Explained::remedy() const {
  if (!needs_remedy) return {};
  return cause.remedy.empty() ? remedy_of(finding) : cause.remedy;
}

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
    if (one.cause.remedy.empty()) one.cause.remedy = advice_for_leftover(finding, findings);
    const Vendor* const vendor = drivers::vendor_of(finding.subject);
    one.is_bystander = one.cause.word == kNoHardware || (finding.verdict == Verdict::unregistered &&
                                                         vendor != nullptr && machine.has_no_work_for(*vendor));
  }
  return all;
}

void drop_needless_remedies(std::vector<Explained>& findings) {
  const bool has_library_failed = std::any_of(findings.begin(), findings.end(), [](const Explained& one) {
    return one.finding.subject.kind == Subject::Kind::library && weight_of(one.finding.verdict) != Weight::none;
  });
  for (Explained& one : findings) {
    const Verdict verdict = one.finding.verdict;
    const bool is_unused = verdict == Verdict::unregistered || verdict == Verdict::passed_over;
    const bool is_idle = verdict == Verdict::no_devices && one.cause.word == kUnknownCause;
    const bool is_spare_library = verdict == Verdict::shadowed && !has_library_failed;
    if (one.is_bystander || is_unused || is_idle || is_spare_library) one.needs_remedy = false;
  }
}

}  // namespace clshim_impl::diagnosis
