#include "app/diagnosis/headline.hpp"

#include <algorithm>

#include "app/findings/words.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

std::string clause_for(const Explained& explained) {
  const Subject& subject = explained.finding.subject;
  return concat({"the ", word_of(subject.kind), " ", name_of(subject), " ", explained.detail()});
}

std::string clause_for(const GpuState& state) { return concat({"the ", title_of(state.gpu), " ", state.detail}); }

bool has_found_cause(const Explained& explained) {
  return !explained.cause.word.empty() && explained.cause.word != kUnknownCause && !explained.is_bystander;
}

// How much a finding says about why there is no device, from little to much.
enum class Relevance { none, idle_mesa, not_tried, without_hardware, failed, failed_with_cause };

Relevance relevance_of(const Explained& explained) {
  const Finding& finding = explained.finding;
  if (weight_of(finding.verdict) == Weight::none || finding.subject.kind == Subject::Kind::layer)
    return Relevance::none;
  if (has_found_cause(explained)) return Relevance::failed_with_cause;
  // Mesa is on most machines, whether or not it is meant for them.
  const bool is_idle = explained.is_bystander || finding.verdict == Verdict::no_devices;
  if (is_idle && drivers::vendor_of(finding.subject) == &kMesa) return Relevance::idle_mesa;
  if (finding.subject.kind != Subject::Kind::driver || finding.step < Step::load) return Relevance::not_tried;
  return explained.is_bystander ? Relevance::without_hardware : Relevance::failed;
}

bool says_less(const Explained& a, const Explained& b) {
  return std::pair(relevance_of(a), weight_of(a.finding.verdict)) <
         std::pair(relevance_of(b), weight_of(b.finding.verdict));
}

// Empty if there is nothing to say.
std::string main_clause(bool is_ready, const std::vector<Explained>& findings, const std::vector<GpuState>& gpus) {
  const GpuState* without_finding = nullptr;
  for (const GpuState& state : gpus) {
    // Whoever hides a GPU with clshim's own variable has meant to.
    const bool is_deselected = state.broken == Link::variable && !state.device_ids.empty();
    if (state.broken == Link::none || is_deselected) continue;
    if (state.has_finding) return clause_for(state);
    if (without_finding == nullptr) without_finding = &state;
  }
  const auto best = std::max_element(findings.begin(), findings.end(), says_less);
  const Relevance relevance = best != findings.end() ? relevance_of(*best) : Relevance::none;
  // Beside a device that works, a driver's failure is news only if we can say why.
  if (relevance >= (is_ready ? Relevance::failed_with_cause : Relevance::failed)) return clause_for(*best);
  if (without_finding != nullptr) return clause_for(*without_finding);
  return !is_ready && relevance != Relevance::none ? clause_for(*best) : "";
}

}  // namespace

Conclusion headline(const Report& report, const std::vector<Explained>& findings, const std::vector<GpuState>& gpus) {
  const auto has = [&](auto is_such) { return std::any_of(report.findings.begin(), report.findings.end(), is_such); };
  Conclusion conclusion = conclude(report.origin, report.platforms.size(), count_offered(report), report.findings);
  const bool is_ready = conclusion.status == CLSHIM_STATUS_READY;
  const bool selects_nothing = has([](const Finding& finding) { return finding.verdict == Verdict::selects_nothing; });
  const std::string clause = printable(main_clause(is_ready, findings, gpus));
  if (!clause.empty() && !selects_nothing)
    conclusion.summary = concat({is_ready ? conclusion.summary + " But " : "OpenCL is not available: ", clause, "."});
  mention_left_out(report, conclusion);

  const auto is_fatal_at_start = [](const Finding& finding) {
    return weight_of(finding.verdict) == Weight::fatal && finding.step != Step::images &&
           !finding.subject.is_repaired();
  };
  if (is_ready && has(is_fatal_at_start))
    conclusion.summary += " Programs that run without the guard (CLSHIM_GUARD=1) may crash or hang.";
  return conclusion;
}

}  // namespace clshim_impl::diagnosis
