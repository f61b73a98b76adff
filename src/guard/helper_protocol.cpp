// The helper's half of the protocol, which other programs do not link.
#include "guard/protocol.hpp"
#include "guard/records.hpp"
#include "os/processes.hpp"

namespace clshim_core::guard {

std::optional<Job> decode_job(std::string_view text) {
  const std::vector<Fields> all = records(text);
  if (all.empty() || all[0][0] != dialect()) return std::nullopt;
  Job job;
  job.versions = {number<Version>(all[0][1]), number<Version>(all[0][2])};
  job.candidates.library_was_chosen = all[0][3] == "1";
  for (const Fields& f : all) {
    if (f[0] == "library") job.candidates.libraries.push_back({Subject::Kind::library, f[1], f[2]});
    if (f[0] == "driver") job.candidates.drivers.push_back({Subject::Kind::driver, f[1], f[2]});
  }
  return job;
}

TranscriptWriter::TranscriptWriter() { os::send_to_parent(line({dialect()})); }

void TranscriptWriter::on_step(Step step, const Subject& subject) {
  os::send_to_parent(line({"step", digits(step), subject.name}));
}

void TranscriptWriter::finish(const Report& report) {
  std::string text = line({"origin", digits(report.origin), report.library});
  for (const Finding& f : report.findings) {
    const Subject& s = f.subject;
    text += line({"finding", digits(s.kind), s.name, s.library, s.file, digits(f.verdict), digits(f.step)});
    for (const std::string& fact : f.facts) text += line({"fact", fact});
  }
  for (const PlatformReport& platform : report.platforms) {
    text += line({"platform", platform.name, platform.vendor, platform.version, digits(platform.seen_at)});
    for (const DeviceReport& d : platform.devices) {
      text += line({"device", d.name, d.vendor, d.version, d.driver_version, digits(d.type), digits(d.api_version),
                    digits(d.usable)});
    }
    for (const Support& support : platform.functions) {
      text += line({"function", digits(support.level), digits(support.note)});
    }
  }
  os::send_to_parent(text + line({"end"}));
}

}  // namespace clshim_core::guard
