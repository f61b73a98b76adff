// What must hold for any input to the parsers. Shared by the seeded test and the fuzzer.
#pragma once

#include <algorithm>

#include "api/options.hpp"
#include "base/text.hpp"
#include "discovery/icd_file.hpp"
#include "guard/protocol.hpp"
#include "report/words.hpp"

namespace test {

// Empty if all hold.
inline std::string broken_property(const std::string& input) {
  using namespace clshim_core;
  const discovery::IcdFile file = discovery::parse_icd_file(input);
  if (file.library.empty() !=
      (file.verdict == Verdict::registration_is_empty || file.verdict == Verdict::registration_is_binary)) {
    return "an .icd file has a library or a fault";
  }
  if (file.library.find_first_of(std::string("\r\n\0", 3)) != std::string::npos || file.library != trim(file.library)) {
    return "a library's name is one trimmed line";
  }

  for (const auto& version : {parse_version(input), parse_reported_version(input)}) {
    if (version && (*version < kOldestVersion || parse_version(version_text(*version)) != version)) {
      return "versions round-trip";
    }
  }

  for (const char* name : {"disable", "library", "drivers", "max_version", "assume_version", "recover", "guard",
                           "guard_timeout_ms", "log", "fail"}) {
    Settings settings;
    const bool is_refused = api::apply_option(settings, name, input).has_value();
    if (settings.guard_timeout.count() <= 0) return "a deadline is positive";
    if (is_refused && (settings.disable || settings.guard || !settings.injections.empty())) {
      return "a refused value changes nothing";
    }
  }

  const std::string shown = printable(input);
  if (std::any_of(shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' '; }) ||
      printable(shown) != shown) {
    return "printable text has no control characters";
  }

  const auto job = guard::decode_job(guard::encode_job({{{}, {{Subject::Kind::driver, input, input}}}}));
  if (!job || job->candidates.drivers.size() != 1 || job->candidates.drivers[0].library != input) {
    return "jobs round-trip";
  }
  const guard::Transcript ungreeted = guard::read_transcript(input);
  if (ungreeted.complete && !ungreeted.greeted) return "a transcript begins with a greeting";
  const guard::Transcript transcript = guard::read_transcript(guard::encode_job({}) + input);
  for (const auto& finding : transcript.report.findings) {
    if (*report::word_of(finding.verdict) == '\0' || report::detail_of(finding).size() > 4 * input.size() + 400) {
      return "any finding in a transcript can be put into words";
    }
  }
  return transcript.greeted ? "" : "a job and a transcript begin alike";
}

}  // namespace test
