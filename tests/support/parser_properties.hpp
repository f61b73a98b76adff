// What must hold for any input to the parsers. Shared by the seeded test and the fuzzer.
#pragma once

#include <algorithm>

#include "app/drivers/candidates.hpp"
#include "app/filter.hpp"
#include "app/findings.hpp"
#include "app/guard/protocol.hpp"
#include "app/os/libraries.hpp"
#include "app/start.hpp"
#include "kit/base.hpp"
#include "kit/devices.hpp"
#include "kit/program_cache.hpp"

namespace test {

inline std::string broken_property_of_devices(const std::string& input) {
  using namespace clshim_impl;
  Report report;
  report.platforms.emplace_back().name = input;
  report.platforms[0].devices.resize(2);
  for (DeviceReport& device : report.platforms[0].devices)
    device.name = device.driver_version = input.substr(input.size() / 2);
  for (const char* start : {"memory>=", "version<", "driver=", "has="}) {
    const std::string comparison = start + lower_case(input);
    if (choice::comparison_holds(comparison, {}).has_value() !=
        choice::comparison_holds(comparison, report.platforms[0].devices[0]).has_value()) {
      return "a comparison is malformed for all devices or for none";
    }
  }
  Report by_id = report;
  filter::arrange(report, {std::string(trim(input)), "-nothing", {}});
  const std::string id = report.platforms[0].devices[1].id;
  if (id.size() > 100 || id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string::npos) {
    return "an ID is short and plain";
  }
  filter::arrange(by_id, {id, "", {}});
  if (by_id.platforms[0].devices[0].id != id || by_id.platforms[0].rank == kHidden) return "an ID selects its device";
  return matches_pattern(input, input) && matches_pattern('*' + input, 'x' + input) ? "" : "a pattern fits itself";
}

// Empty if all hold.
inline std::string broken_property(const std::string& input) {
  using namespace clshim_impl;
  const drivers::IcdFile file = drivers::parse_icd_file(input);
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

  bool is_consistent = true;
  core::for_each_setting([&](const core::Setting& row) {
    const core::Complaint complaint = row.check != nullptr ? row.check(input) : core::Complaint();
    is_consistent = is_consistent && contains(input, complaint.wrong_part) &&
                    (complaint.expected != nullptr || complaint.wrong_part.is_empty());
  });
  if (!is_consistent) return "a complaint about a setting quotes only its value";

  const cache::Directives directives = cache::find_directives(input + "\n\n/**/\n#include <last.h>");
  if (directives.obscure.empty() && (directives.names.empty() || directives.names.back() != "last.h"))
    return "no text hides a later include";

  if (!os::parse_needs(input).libraries.empty() && !starts_with(input, "\177ELF")) return "only an ELF file has needs";
  for (const std::string& name : os::parse_needs("\177ELF" + input).libraries) {
    if (!contains("\177ELF" + input, name)) return "a needed library is named in the file";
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
    if (*word_of(finding.verdict) == '\0' || detail_of(finding).size() > 4 * input.size() + 400) {
      return "any finding in a transcript can be put into words";
    }
  }
  return transcript.greeted ? broken_property_of_devices(input) : "a job and a transcript begin alike";
}

}  // namespace test
