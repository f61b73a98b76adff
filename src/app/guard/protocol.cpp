#include "app/guard/protocol.hpp"

#include <algorithm>

#include "kit/store.hpp"

namespace clshim_impl::guard {
namespace {

// ---- Records ----

std::string unescape(const std::string& field) {
  std::string text;
  for (std::size_t at = 0; at < field.size(); ++at) {
    const char letter = field[at] == '\\' && at + 1 < field.size() ? field[++at] : '\0';
    text += letter == 't' ? '\t' : letter == 'n' ? '\n' : letter == '0' ? '\0' : field[at];
  }
  return text;
}

}  // namespace

// Programs of one release may meet the helper of another. They must agree on the records and on the enums that are sent
// as numbers, so raise this for a change to those. Verdicts are sent by name, and new functions come last.
std::string dialect() { return "clshim-9"; }

std::string line(std::initializer_list<std::string_view> fields) {
  std::string text;
  for (const std::string_view field : fields) {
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

std::vector<Fields> records(std::string_view text) {
  constexpr std::size_t kMostFields = 16;
  std::vector<std::string> lines = split(text, '\n');
  lines.pop_back();
  std::vector<Fields> all;
  for (const std::string& one : lines) {
    Fields& fields = all.emplace_back(split(one, '\t'));
    for (std::string& field : fields) {
      if (contains(field, "\\")) field = unescape(field);
    }
    fields.resize(kMostFields);
  }
  return all;
}

namespace {

// ---- Stamps ----

// As it appears within a record.
std::string as_field(const std::string& text) {
  std::string field = line({text});
  field.pop_back();
  return field;
}

}  // namespace

std::string bundle_of(const std::string& program) {
  std::string folder = os::parent_folder(program);
  for (const std::string_view last : {"/bin", "/usr", "/"}) {
    if (ends_with(folder, last)) folder.resize(folder.size() - last.size());
  }
  return folder;
}

std::string stamp_files(const std::vector<std::string>& files) {
  std::string text;
  for (const std::string& file : files) text += line({"file", file, store::stamp_of(file)});
  return text;
}

bool are_stamps_current(std::string_view text, const std::string& old_bundle, const std::string& bundle) {
  for (const Fields& f : records(rebase(text, old_bundle, bundle))) {
    const bool has_moved = bundle != old_bundle && !bundle.empty() && starts_with(f[1], bundle);
    const store::Likeness needed = has_moved ? store::Likeness::same_content : store::Likeness::same_file;
    if (f[0] == "file" && store::compare_with_stamp(f[1], f[2]) < needed) return false;
  }
  return true;
}

std::string rebase(std::string_view text, const std::string& old_bundle, const std::string& bundle) {
  return replace_all(text, as_field(old_bundle), as_field(bundle));
}

namespace {

// ---- Jobs and transcripts ----
// The application's half of the protocol.

// A later helper may send a verdict that we do not know. It then says what that means.
Finding read_finding(const Fields& f) {
  const Subject subject(enumerator<Subject::Kind>(f[1]), f[2], f[3], f[4]);
  const Step step = enumerator<Step>(f[6]);
  if (const std::optional<Verdict> verdict = verdict_named(f[5])) return {subject, *verdict, step};
  return {subject, f[7] == "1" ? Verdict::refused : Verdict::ok, step, {{"message", f[8]}}};
}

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
    report.findings.push_back(read_finding(f));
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
    if (functions.size() < kFunctionCount) functions.push_back({level, f[2], number<unsigned>(f[3])});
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
