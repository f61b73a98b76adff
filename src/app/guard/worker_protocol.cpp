// The worker's half of the protocol.
#include <algorithm>

#include "app/guard/protocol.hpp"
#include "app/guard/records.hpp"
#include "app/guard/stamps.hpp"
#include "app/os/libraries.hpp"
#include "app/os/processes.hpp"
#include "kit/os/loaded_libraries.hpp"

namespace clshim_impl::guard {
namespace {

std::int64_t now_ns() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

std::string device_line(const DeviceReport& device) {
  std::string text = "device\t";
  const auto add = [&](std::string_view field) { (text += line({field})).back() = '\t'; };
  for (const auto member : kDeviceTexts) add(device.*member);
  for (const auto flag : kDeviceFlags) add(digits(device.*flag));
  return text + line({digits(device.type), digits(device.memory), digits(device.api_version)});
}

}  // namespace

std::optional<Job> decode_job(std::string_view text) {
  const std::vector<Fields> all = records(text);
  if (all.empty() || all[0][0] != dialect()) return std::nullopt;
  Job job;
  job.versions = {number<Version>(all[0][1]), number<Version>(all[0][2])};
  job.candidates.library_was_chosen = all[0][3] == "1";
  job.last_step = enumerator<Step>(all[0][4]);
  job.deadline = std::chrono::milliseconds(number<std::uint32_t>(all[0][5]));
  job.checks_side_effects = all[0][6] == "1";
  job.lingers = all[0][7] == "1";
  job.instructions = all[0][8];
  job.room_for_trials = number<std::size_t>(all[0][9]);
  job.candidates.library_breaks_icd2 = all[0][10] == "1";
  job.candidates.keeps_order = all[0][11] == "1";
  job.candidates.repaired_at = number<std::size_t>(all[0][12]);
  for (const Fields& f : all) {
    if (f[0] == "library") job.candidates.libraries.push_back({Subject::Kind::library, f[1], f[2]});
    if (f[0] == "driver") job.candidates.drivers.push_back({Subject::Kind::driver, f[1], f[2]});
    if (f[0] == "driver") job.candidates.drivers.back().repair = enumerator<Subject::Repair>(f[3]);
  }
  return job;
}

TranscriptWriter::TranscriptWriter() : started_ns_(now_ns()) { os::send_to_parent(line({dialect()})); }

// At every step, since a driver may unload what it used. What the trial itself made, such as a compiled kernel, is
// no part of the driver.
void TranscriptWriter::note_loaded_files() {
  std::vector<std::string> loaded = {os::executable_path()};
  for (const os::LoadedLibrary& library : os::loaded_libraries()) loaded.push_back(library.file);
  for (const std::string& file : loaded) {
    if (std::find(files_.begin(), files_.end(), file) != files_.end()) continue;
    const os::FileInfo info = os::file_info(file);
    const bool is_new = info.modified_ns > started_ns_ && info.modified_ns <= now_ns();
    if (info.kind == os::FileKind::regular && !is_new) files_.push_back(file);
  }
}

void TranscriptWriter::take_step(Step step, const Subject& subject, Work work) {
  note_loaded_files();
  os::send_to_parent(line({"step", digits(step), subject.name}));
  work();
}

void TranscriptWriter::on_finding(const Finding& finding) {
  if (finding.verdict != Verdict::exception) return;
  os::send_to_parent(line({"exception", finding.fact("message")}));
  os::finish_worker();
}

void TranscriptWriter::finish(const Report& report) {
  note_loaded_files();
  std::string text = stamp_files(files_) + line({"origin", digits(report.origin), report.library});
  for (const Finding& f : report.findings) {
    const Subject& s = f.subject;
    text += line({"finding", digits(s.kind), s.name, s.library, s.file, digits(f.verdict), digits(f.step)});
    for (const auto& [name, value] : f.facts) text += line({"fact", name, value});
  }
  for (const PlatformReport& platform : report.platforms) {
    text +=
        line({"platform", platform.name, platform.vendor, platform.version, platform.file, digits(platform.seen_at)});
    for (const DeviceReport& device : platform.devices) text += device_line(device);
    for (const FunctionReport& support : platform.functions) {
      text += line({"function", digits(support.level), support.note});
    }
  }
  os::send_to_parent(text + line({"end"}));
}

}  // namespace clshim_impl::guard
