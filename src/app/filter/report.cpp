#include "app/filter/report.hpp"

#include "app/findings/words.hpp"
#include "kit/strings.hpp"

namespace clshim_impl {

std::size_t count_offered(const Report& report) {
  std::size_t count = 0;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) count += device.is_usable() && device.rank != kHidden ? 1 : 0;
  }
  return count;
}

void mention_left_out(const Report& report, Conclusion& conclusion) {
  for (const Finding& finding : report.findings) {
    if (finding.verdict != Verdict::left_out && finding.verdict != Verdict::left_out_elsewhere) continue;
    const std::string clause = printable(clause_of(finding));
    if (!contains(conclusion.summary, clause)) conclusion.summary += concat({" The ", clause, "."});
    conclusion.summary += ' ' + finding.fact("way_back");
  }
}

Conclusion conclude(const Report& report) {
  Conclusion conclusion = conclude(report.origin, report.platforms.size(), count_offered(report), report.findings);
  mention_left_out(report, conclusion);
  return conclusion;
}

}  // namespace clshim_impl
