// What must hold for any input to the parsers. Shared by the seeded test and the fuzzer.
#pragma once

#include <algorithm>

#include "base/settings.hpp"
#include "base/text.hpp"
#include "discovery/icd_file.hpp"
#include "guard/protocol.hpp"

namespace test {

// Empty if all hold.
inline std::string broken_property(const std::string& input) {
  using namespace clshim;
  const discovery::IcdFile file = discovery::parse_icd_file(input);
  if ((file.fault == discovery::IcdFile::Fault::none) == file.library.empty()) {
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

  for (const char* name :
       {"disable", "library", "drivers", "max_version", "guard", "guard_timeout_ms", "log", "fail"}) {
    Settings settings;
    const bool is_refused = !apply_option(settings, name, input).empty();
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

  const auto job = guard::decode_job(guard::encode_job({{{}, {{input, input}}}}));
  if (!job || job->candidates.drivers.size() != 1 || job->candidates.drivers[0].library != input) {
    return "jobs round-trip";
  }
  const guard::Transcript transcript = guard::read_transcript(input);
  return transcript.complete && !transcript.greeted ? "a transcript begins with a greeting" : "";
}

}  // namespace test
