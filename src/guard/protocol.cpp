#include "guard/protocol.hpp"

#include "base/functions.hpp"
#include "base/text.hpp"
#include "os/processes.hpp"

namespace clshim::guard {
namespace {

using Fields = std::vector<std::string>;

bool is_helper = false;

// Both sides must agree on the records and on the order of the functions.
std::string dialect() { return "clshim-1-" + std::to_string(kFunctionCount); }

std::string line(const Fields& fields) {
  std::string text;
  for (const std::string& field : fields) {
    for (const char letter : field) {
      const std::size_t special = std::string_view("\\\t\n\0", 4).find(letter);
      if (special != std::string_view::npos) text += '\\';
      text += special != std::string_view::npos ? "\\tn0"[special] : letter;
    }
    text += '\t';
  }
  text.back() = '\n';
  return text;
}

std::string unescape(const std::string& field) {
  std::string text;
  for (std::size_t at = 0; at < field.size(); ++at) {
    const char letter = field[at] == '\\' && at + 1 < field.size() ? field[++at] : '\0';
    text += letter == 't' ? '\t' : letter == 'n' ? '\n' : letter == '0' ? '\0' : field[at];
  }
  return text;
}

// Whole lines only, each padded so that any record's fields can be indexed.
std::vector<Fields> records(std::string_view text) {
  constexpr std::size_t kMostFields = 8;
  std::vector<std::string> lines = split(text, '\n');
  lines.pop_back();
  std::vector<Fields> all;
  for (const std::string& one : lines) {
    Fields& fields = all.emplace_back(split(one, '\t'));
    for (std::string& field : fields) field = unescape(field);
    fields.resize(kMostFields);
  }
  return all;
}

template <class Number>
Number number(const std::string& field) {
  return static_cast<Number>(parse_number(field).value_or(0));
}

void read_platform_part(const Fields& f, PlatformReport& platform) {
  if (f[0] == "device") {
    platform.devices.push_back(
        {f[1], f[2], f[3], f[4], number<cl_device_type>(f[5]), number<Version>(f[6]), f[7] == "1"});
  } else if (f[0] == "function" && platform.functions.size() < kFunctionCount) {
    platform.functions.push_back({static_cast<clshim_support>(number<unsigned>(f[1]) & 3U), f[2]});
  }
}

}  // namespace

std::string encode_job(const Job& job) {
  std::string text = line({dialect(), std::to_string(job.max_version), job.candidates.library_was_chosen ? "1" : "0"});
  for (const Candidate& library : job.candidates.libraries) text += line({"library", library.subject, library.library});
  for (const Candidate& driver : job.candidates.drivers) text += line({"driver", driver.subject, driver.library});
  return text;
}

std::optional<Job> decode_job(std::string_view text) {
  const std::vector<Fields> all = records(text);
  if (all.empty() || all[0][0] != dialect()) return std::nullopt;
  Job job;
  job.max_version = number<Version>(all[0][1]);
  job.candidates.library_was_chosen = all[0][2] == "1";
  for (const Fields& fields : all) {
    if (fields[0] == "library") job.candidates.libraries.push_back({fields[1], fields[2]});
    if (fields[0] == "driver") job.candidates.drivers.push_back({fields[1], fields[2]});
  }
  return job;
}

void begin_transcript() {
  is_helper = true;
  os::send_to_parent(line({dialect()}));
}

void announce(const char* step, const std::string& subject) {
  if (is_helper) os::send_to_parent(line({"step", step, subject}));
}

void end_transcript(const Report& report) {
  std::string text = line({"source", report.source, report.library});
  for (const Finding& f : report.findings) {
    text += line({"finding", f.kind, f.subject, f.file, f.verdict, f.step, f.detail, f.remedy});
  }
  for (const PlatformReport& platform : report.platforms) {
    text += line({"platform", platform.name, platform.vendor, platform.version, std::to_string(platform.seen_at)});
    for (const DeviceReport& d : platform.devices) {
      text += line({"device", d.name, d.vendor, d.version, d.driver_version, std::to_string(d.type),
                    std::to_string(d.api_version), d.usable ? "1" : "0"});
    }
    for (const Support& support : platform.functions) {
      text += line({"function", std::to_string(support.level), support.note});
    }
  }
  os::send_to_parent(text + line({"end"}));
}

Transcript read_transcript(std::string_view text) {
  Transcript transcript;
  Report& report = transcript.report;
  for (const Fields& f : records(text)) {
    if (!transcript.greeted) {
      transcript.greeted = f[0] == dialect();
    } else if (f[0] == "step") {
      transcript.step = f[1];
      transcript.subject = f[2];
    } else if (f[0] == "source") {
      report.source = f[1];
      report.library = f[2];
    } else if (f[0] == "finding") {
      report.findings.push_back({f[1], f[2], f[3], f[4], f[5], f[6], f[7]});
    } else if (f[0] == "platform") {
      report.platforms.push_back({f[1], f[2], f[3], {}, {}, number<std::int64_t>(f[4])});
    } else if (f[0] == "end") {
      transcript.complete = true;
    } else if (!report.platforms.empty()) {
      read_platform_part(f, report.platforms.back());
    }
  }
  return transcript;
}

}  // namespace clshim::guard
