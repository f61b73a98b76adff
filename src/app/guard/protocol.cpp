// The application's half of the protocol.
#include "app/guard/protocol.hpp"

#include <algorithm>

#include "app/findings/words.hpp"
#include "app/guard/records.hpp"
#include "core/functions.hpp"

namespace clshim_impl::guard {
namespace {

DeviceReport read_device(const Fields& fields) {
  const std::string* next = &fields[1];
  DeviceReport device;
  for (const auto text : kDeviceTexts) device.*text = *next++;
  for (const auto flag : kDeviceFlags) device.*flag = *next++ == "1";
  device.type = number<cl_device_type>(*next++);
  device.memory = number<cl_ulong>(*next++);
  device.api_version = number<Version>(*next);
  return device;
}

void read_report_part(const Fields& f, Report& report) {
  if (f[0] == "origin") {
    report.origin = enumerator<Origin>(f[1]);
    report.library = f[2];
  } else if (f[0] == "finding") {
    const Subject subject(enumerator<Subject::Kind>(f[1]), f[2], f[3], f[4]);
    report.findings.push_back({subject, enumerator<Verdict>(f[5]), enumerator<Step>(f[6])});
  } else if (f[0] == "fact" && !report.findings.empty()) {
    report.findings.back().add_fact(f[1], f[2]);
  } else if (f[0] == "platform") {
    PlatformReport platform;
    platform.name = f[1];
    platform.vendor = f[2];
    platform.version = f[3];
    platform.file = f[4];
    platform.seen_at = number<std::int64_t>(f[5]);
    report.platforms.push_back(platform);
  } else if (f[0] == "device" && !report.platforms.empty()) {
    report.platforms.back().devices.push_back(read_device(f));
  } else if (f[0] == "function" && !report.platforms.empty()) {
    std::vector<FunctionReport>& functions = report.platforms.back().functions;
    const auto level = static_cast<clshim_support>(number<unsigned>(f[1]) & 3U);
    if (functions.size() < kFunctionCount) functions.push_back({level, f[2]});
  }
}

}  // namespace

std::string encode_job(const Job& job) {
  std::string text = line({dialect(), digits(job.versions.max), digits(job.versions.assumed),
                           digits(job.candidates.library_was_chosen), digits(job.last_step),
                           digits(job.deadline.count()), digits(job.checks_side_effects), digits(job.lingers),
                           job.instructions, digits(job.room_for_trials), digits(job.candidates.library_breaks_icd2),
                           digits(job.candidates.keeps_order), digits(job.candidates.repaired_at)});
  for (const Subject& library : job.candidates.libraries) text += line({"library", library.name, library.library});
  for (const Subject& driver : job.candidates.drivers) {
    text += line({"driver", driver.name, driver.library, digits(driver.repair)});
  }
  return text;
}

bool Transcript::is_success() const {
  for (const Finding& finding : report.findings) {
    for (const Verdict failure :
         {Verdict::refused, Verdict::missing_dependency, Verdict::outdated_dependency, Verdict::unreadable,
          Verdict::trial_error, Verdict::build_error, Verdict::wrong_result}) {
      if (finding.verdict == failure) return false;
    }
  }
  return complete;
}

bool Transcript::has_idle_part() const {
  return std::any_of(report.findings.begin(), report.findings.end(), [](const Finding& finding) {
    return weight_of(finding.verdict) == Weight::no_platform || weight_of(finding.verdict) == Weight::no_devices;
  });
}

Transcript read_transcript(std::string_view text) {
  Transcript transcript;
  for (const Fields& f : records(text)) {
    if (!transcript.greeted) {
      transcript.greeted = f[0] == dialect();
    } else if (f[0] == "step") {
      transcript.step = enumerator<Step>(f[1]);
      transcript.subject = f[2];
    } else if (f[0] == "exception") {
      transcript.exception = f[1];
    } else if (f[0] == "end") {
      transcript.complete = true;
    } else {
      read_report_part(f, transcript.report);
    }
  }
  return transcript;
}

}  // namespace clshim_impl::guard
