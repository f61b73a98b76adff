// A record is a heading, the stamps of the driver's files, and a last line with the evidence.
#include "app/guard/left_out.hpp"

#include "app/findings/words.hpp"
#include "app/guard/records.hpp"
#include "app/guard/stamps.hpp"
#include "app/os/libraries.hpp"

namespace clshim_impl::guard {
namespace {

constexpr char kFoundInTrial[] = "trial";
constexpr char kCaught[] = "caught";

enum HeadingField { kExecutable, kOwnLibrary, kMachine, kKind, kName, kLibrary, kStep, kLifetime };

std::string kernel_and_memory_limits() { return os::kernel_version() + os::memory_limits(); }

bool has_expired(const std::string& file, Lifetime lifetime) {
  const std::chrono::milliseconds age(os::milliseconds_now() - os::file_info(file).modified_ns / 1'000'000);
  return lifetime != kUntilChanged && std::chrono::abs(age) >= lifetime;  // the clock may have been put back
}

// Paths in it follow the program's bundle to where `program_now` lies, if that is given.
std::optional<LeftOut> read_record(const std::string& file, const Program* program_now) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 20;
  const std::string text = os::read_file(file, kMostBytes).value_or("");
  const std::vector<Fields> lines = records(text);
  if (lines.empty() || (lines.back()[0] != kFoundInTrial && lines.back()[0] != kCaught)) return std::nullopt;
  const Fields& heading = lines.front();
  LeftOut record;
  record.file = file;
  record.program = program_now != nullptr ? *program_now : Program{heading[kExecutable], heading[kOwnLibrary]};
  const std::string old_bundle = bundle_of(heading[kExecutable]);
  const std::string bundle = bundle_of(record.program.executable);
  record.subject = {enumerator<Subject::Kind>(heading[kKind]), replace_all(heading[kName], old_bundle, bundle),
                    replace_all(heading[kLibrary], old_bundle, bundle)};
  record.step = enumerator<Step>(heading[kStep]);
  record.was_caught = lines.back()[0] == kCaught;
  const std::string& evidence = lines.back()[1];
  record.fault =
      record.was_caught ? detail_of({record.subject, Verdict::crash, record.step, {{"ending", evidence}}}) : evidence;
  record.lifetime = Lifetime(number<std::uint16_t>(heading[kLifetime]));
  record.is_current = heading[kMachine] == kernel_and_memory_limits() && are_stamps_current(text, old_bundle, bundle) &&
                      !has_expired(file, record.lifetime);
  return record;
}

}  // namespace

Finding LeftOut::as_finding(Verdict verdict) const {
  const char* const when = !was_caught
                               ? "once it passes a trial, which is repeated after an update to it or after ten minutes"
                           : lifetime == kUntilChanged ? "after an update to it or to the program"
                                                       : "within a day, or after an update to it or to the program";
  const std::string way_back = concat({"It comes back ", when, ". \"clshim-probe --forget\" gives it back at once."});
  return {subject, verdict, step, {{"program", program.executable}, {"fault", fault}, {"way_back", way_back}}};
}

std::string LeftOutRecords::heading(const Subject& subject, Step step, Lifetime lifetime) const {
  return line({program_.executable, program_.library, kernel_and_memory_limits(), digits(subject.kind), subject.name,
               subject.library, digits(step), digits(lifetime.count())});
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

std::string LeftOutRecords::file_for(const Subject& subject, const std::string& evidence) const {
  const std::string name =
      replace_all(is_known_driver(subject) ? subject.name : "", bundle_of(program_.executable), "");
  return concat({prefix_, hex(checksum(evidence + name)), kLeftOutFormat});
}

// On a full disk, a crash leaves an empty record. Its name alone then says which driver crashed.
std::optional<LeftOut> LeftOutRecords::read_unfinished(const std::string& file) const {
  for (const std::vector<Subject>* subjects : {&candidates_.libraries, &candidates_.drivers}) {
    for (const Subject& subject : *subjects) {
      if (os::file_name(draft_crash(subject, Step::none, kOneDay).file) != os::file_name(file)) continue;
      return LeftOut{file, program_, subject, Step::none, "crashed", true, !has_expired(file, kOneDay), kOneDay};
    }
  }
  return std::nullopt;
}

std::vector<LeftOut> LeftOutRecords::read(const std::vector<std::string>& files_of_program) const {
  std::vector<LeftOut> all;
  for (const std::string& file : files_of_program) {
    if (!ends_with(file, kLeftOutFormat)) continue;
    std::optional<LeftOut> record = read_record(file, &program_);
    if (!record) record = read_unfinished(file);
    record ? all.push_back(*record) : os::remove_file(file);
  }
  return all;
}

LeftOut LeftOutRecords::store_trial_fault(const Finding& fault) const {
  const std::string file = file_for(fault.subject, kFoundInTrial);
  const std::string text = concat({heading(fault.subject, fault.step, kUntilChanged), stamps_behind(fault.subject),
                                   line({kFoundInTrial, detail_of(fault)})});
  const bool is_stored = os::read_file(file, text.size() + 1) == text || os::write_atomically(file, text);
  return {file, program_, fault.subject, fault.step, detail_of(fault), false, is_stored};
}

LeftOutRecords::Draft LeftOutRecords::draft_crash(const Subject& subject, Step step, Lifetime lifetime) const {
  const std::string stamps = stamps_behind(subject);
  return {file_for(subject, kCaught + stamps), concat({heading(subject, step, lifetime), stamps, kCaught, "\t"})};
}

std::vector<LeftOut> all_left_out(const std::string& recovery_folder) {
  std::vector<LeftOut> all;
  for (const std::string& file : files_of_all_programs(recovery_folder)) {
    const std::optional<LeftOut> record = ends_with(file, kLeftOutFormat) ? read_record(file, nullptr) : std::nullopt;
    // Not those of other hosts, nor of a build that has been replaced.
    if (record && record->is_current && starts_with(os::file_name(file), record->program.key())) all.push_back(*record);
  }
  return all;
}

}  // namespace clshim_impl::guard
