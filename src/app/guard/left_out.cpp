// A record is a heading, the stamps of the driver's files, the host's libraries, and a last line with the evidence.
#include "app/guard/left_out.hpp"

#include <algorithm>

#include "app/findings/words.hpp"
#include "app/guard/records.hpp"
#include "app/guard/stamps.hpp"
#include "app/os/libraries.hpp"
#include "kit/os/loaded_libraries.hpp"

namespace clshim_impl::guard {
namespace {

using Evidence = LeftOut::Evidence;

constexpr const char* kEvidenceWords[] = {"trial", "caught", "ended"};

enum HeadingField {
  kExecutable,
  kOwnLibrary,
  kMachine,
  kKind,
  kName,
  kLibrary,
  kRepair,
  kStep,
  kLifetime,
  kStreak,
  kVariables
};

std::string kernel_and_memory_limits() { return os::kernel_version() + os::memory_limits(); }

bool has_lapsed(const std::string& file, Lifetime lifetime) {
  return lifetime != kUntilChanged && age_of_file(file) >= lifetime;
}

// The driver may clash with any of them. One that no longer exists has been replaced by an update.
bool has_libraries_in(const std::vector<Fields>& record, const std::vector<std::string>& libraries_of_host) {
  return std::all_of(record.begin(), record.end(), [&](const Fields& f) {
    const auto has_its_name = [&](const std::string& file) { return os::file_name(file) == os::file_name(f[1]); };
    return f[0] != "host" || std::any_of(libraries_of_host.begin(), libraries_of_host.end(), has_its_name) ||
           os::file_info(f[1]).kind == os::FileKind::missing;
  });
}

// Paths in it follow the program's bundle to where `program_now` lies, if that is given.
std::optional<LeftOut> read_record(const std::string& file, const Program* program_now,
                                   const std::vector<std::string>& libraries_of_host) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 20;
  const std::string text = os::read_file(file, kMostBytes).value_or("");
  const std::vector<Fields> lines = records(text);
  if (lines.empty()) return std::nullopt;
  const auto* const word = std::find(std::begin(kEvidenceWords), std::end(kEvidenceWords), lines.back()[0]);
  if (word == std::end(kEvidenceWords)) return std::nullopt;
  const Fields& heading = lines.front();
  LeftOut record;
  record.file = file;
  record.program = program_now != nullptr ? *program_now : Program{heading[kExecutable], heading[kOwnLibrary]};
  const std::string old_bundle = bundle_of(heading[kExecutable]);
  const std::string bundle = bundle_of(record.program.executable);
  record.subject = {enumerator<Subject::Kind>(heading[kKind]), replace_all(heading[kName], old_bundle, bundle),
                    replace_all(heading[kLibrary], old_bundle, bundle)};
  record.subject.repair = enumerator<Subject::Repair>(heading[kRepair]);
  record.step = enumerator<Step>(heading[kStep]);
  record.evidence = static_cast<Evidence>(word - std::begin(kEvidenceWords));
  record.fault = lines.back()[1];
  if (record.evidence == Evidence::caught)
    record.fault = detail_of({record.subject, Verdict::crash, record.step, {{"ending", record.fault}}});
  record.lifetime = Lifetime(number<std::uint16_t>(heading[kLifetime]));
  record.streak = number<std::uint16_t>(heading[kStreak]);
  record.has_lapsed = has_lapsed(file, record.lifetime);
  record.has_changed = heading[kMachine] != kernel_and_memory_limits() || !are_stamps_current(text, old_bundle, bundle);
  record.fits_this_start = heading[kVariables] == record.program.variables() &&
                           has_libraries_in(records(rebase(text, old_bundle, bundle)), libraries_of_host);
  return record;
}

std::string when_it_comes_back(const LeftOut& record) {
  std::string when = record.evidence == Evidence::trial
                         ? "once it passes a trial, which is repeated after an update to it or after ten minutes"
                         : "after an update to it or to the program";
  if (record.lifetime == kUntilChanged) return when;
  const auto days = record.lifetime / kOneDay;
  return concat({when, ", and within ", days > 1 ? decimal(days) + " days" : "a day", " in any case"});
}

}  // namespace

Finding LeftOut::as_finding(Verdict verdict) const {
  const std::string way_back =
      concat({"It comes back ", when_it_comes_back(*this),
              ". To get it back now, set CLSHIM_RECOVER=0 or delete the folder ", os::parent_folder(file), "."});
  return {subject, verdict, step, {{"program", program.executable}, {"fault", fault}, {"way_back", way_back}}};
}

LeftOutRecords::LeftOutRecords(const Program& program, const std::string& prefix, const Candidates& candidates)
    : program_(program), prefix_(prefix), candidates_(candidates) {
  for (os::LoadedLibrary& library : os::loaded_libraries()) libraries_of_host_.push_back(std::move(library.file));
}

// Of the files whose change ends the subject's record.
std::string LeftOutRecords::stamps_behind(const Subject& subject) const {
  std::vector<std::string> files;
  if (is_known_driver(subject)) {
    os::name_for_helper(subject.library, files);
  } else {
    for (const Subject& library : candidates_.libraries) os::name_for_helper(library.library, files);
    for (const Subject& driver : candidates_.drivers) os::name_for_helper(driver.library, files);
  }
  return stamp_files(files);
}

// On a full disk, a crash leaves an empty record. Its name alone then says which driver crashed.
std::optional<LeftOut> LeftOutRecords::read_unfinished(const std::string& file) const {
  for (const std::vector<Subject>* subjects : {&candidates_.libraries, &candidates_.drivers, &candidates_.repairs}) {
    for (const Subject& subject : *subjects) {
      const LeftOut record{
          file, program_, subject, Step::none, Evidence::caught, "crashed", kOneDay, 0, has_lapsed(file, kOneDay)};
      if (os::file_name(draft(record).file) == os::file_name(file)) return record;
    }
  }
  return std::nullopt;
}

std::vector<LeftOut> LeftOutRecords::read(const std::vector<std::string>& files_of_program) const {
  std::vector<LeftOut> all;
  for (const std::string& file : files_of_program) {
    if (!ends_with(file, kLeftOutFormat)) continue;
    std::optional<LeftOut> record = read_record(file, &program_, libraries_of_host_);
    if (!record) record = read_unfinished(file);
    record ? all.push_back(*record) : os::remove_file(file);
  }
  return all;
}

bool LeftOutRecords::store(LeftOut& record) const {
  const Draft start = draft(record);
  record.file = start.file;
  record.program = program_;
  return os::write_atomically(start.file, start.text + line({record.fault}));
}

// A driver has one record of a trial. It may have several others, each for the starts that are like one that ended.
LeftOutRecords::Draft LeftOutRecords::draft(const LeftOut& record) const {
  const Subject& subject = record.subject;
  const char* const word = kEvidenceWords[static_cast<std::size_t>(record.evidence)];
  const std::string variables = program_.variables();
  std::string circumstances = stamps_behind(subject);
  std::string identity = concat({word, is_known_driver(subject) ? subject.name : "", digits(subject.is_repaired())});
  if (record.evidence != Evidence::trial) {
    for (const std::string& library : libraries_of_host_) circumstances += line({"host", library});
    identity += circumstances + variables;
  }
  const std::string heading =
      line({program_.executable, program_.library, kernel_and_memory_limits(), digits(subject.kind), subject.name,
            subject.library, digits(subject.repair), digits(record.step), digits(record.lifetime.count()),
            digits(record.streak), variables});
  return {concat({prefix_, hex(checksum(replace_all(identity, bundle_of(program_.executable), ""))), kLeftOutFormat}),
          concat({heading, circumstances, word, "\t"})};
}

std::vector<LeftOut> all_left_out(const std::string& recovery_folder) {
  std::vector<LeftOut> all;
  for (const std::string& file : files_of_all_programs(recovery_folder)) {
    const std::optional<LeftOut> record =
        ends_with(file, kLeftOutFormat) ? read_record(file, nullptr, {}) : std::nullopt;
    // Not those of other hosts, nor of a build that has been replaced.
    if (record && record->is_current() && starts_with(os::file_name(file), record->program.key()))
      all.push_back(*record);
  }
  return all;
}

}  // namespace clshim_impl::guard
