// What is stored about drivers that were tried or have failed.
#include <algorithm>

#include "app/guard/recovery.hpp"

namespace clshim_impl::guard {
namespace {

// ---- Results of trials ----

constexpr std::uint64_t kMaxCacheBytes = std::uint64_t{8} << 20;

std::string temporary_folder() {
  const std::string chosen = os::variable(os::kFamily == os::Family::windows ? "TEMP" : "TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

bool may_be_passing_trouble(const os::Child& child, const Transcript& transcript, const std::string& cache) {
  using End = os::Child::End;
  if (child.is_excused || child.was_kept_waiting || child.end == End::called_off || child.end == End::lost) return true;
  const std::string words = lower_case(child.output + transcript.exception.value_or(""));
  return contains(words, "no space left") || contains(words, "quota exceeded") ||
         os::is_short_of_space(temporary_folder()) || os::is_short_of_space(os::parent_folder(cache));
}

// A driver that has no device today may have one after a restart, and a repair depends on which have devices.
enum class Result { pass, failure, pass_until_restart, count };

// What must be the same for an answer to hold, apart from the files' contents.
std::string circumstances(const CacheKey& key, Result result) {
  std::string text = concat({os::kernel_version(), "\n", join(key.files, "\n")});
  if (result != Result::pass) text += concat({"\n", os::boot_id()});
  if (result == Result::failure)
    text += concat({os::all_limits(), "\n", os::variable("PATH"), "\n", temporary_folder()});
  return text;
}

// An entry is one record of these, then stamps, then the transcript.
enum EntryField { kBundle, kCircumstances, kResult, kDeadline, kTime, kEnd, kCause, kOutput, kHangsInARow };

}  // namespace

TrialCache::TrialCache(const GuardSettings& settings)
    : path_(store::own_folder(settings.cache_dir, "verdicts")),
      folder_(path_, "verdict5", kMaxCacheBytes),
      environment_(concat({decimal(sizeof(void*)), "\n", join(cache::driver_environment(), "\n")})),
      bundle_(bundle_of(os::executable_path())),
      deadline_(settings.timeout) {}

std::string TrialCache::full_key(const std::string& key) const {
  return replace_all(rebase(key, bundle_, "\1") + environment_, bundle_, "\1");
}

CachedResult TrialCache::find(const CacheKey& key, std::int64_t now) const {
  const std::string entry = folder_.read(full_key(key.text)).value_or("");
  const std::size_t heading_size = entry.find('\n') + 1;
  if (heading_size == 0) return {};
  const Fields f = records(std::string_view(entry).substr(0, heading_size))[0];
  const std::string_view rest = std::string_view(entry).substr(heading_size);
  const auto end = static_cast<os::Child::End>(number<int>(f[kEnd]));
  const auto time = number<std::int64_t>(f[kTime]);
  const auto result = enumerator<Result>(f[kResult]);
  const bool is_failure = result == Result::failure;
  const bool has_changed = replace_all(f[kCircumstances], f[kBundle], bundle_) != circumstances(key, result) ||
                           !are_stamps_current(rest, f[kBundle], bundle_);
  const bool has_longer_deadline =
      is_failure && end == os::Child::End::timed_out && deadline_.count() > number<std::int64_t>(f[kDeadline]);
  const bool was_clock_put_back = now < time;
  if (has_changed || has_longer_deadline || was_clock_put_back) return {};

  const std::string transcript = rebase(rest, f[kBundle], bundle_);
  const bool is_too_old = is_failure && !key.decides_repair && now - time >= kFailureLifeMs;
  const bool is_distrusted = time <= passes_distrusted_until_ && read_transcript(transcript).complete;
  return {!is_too_old && !is_distrusted,
          {end, false, false, f[kCause], transcript, f[kOutput]},
          number<unsigned>(f[kHangsInARow])};
}

bool TrialCache::store(const CacheKey& key, const CachedResult& cached, std::int64_t now) const {
  const os::Child& child = cached.child;
  const Transcript transcript = read_transcript(child.channel);
  const bool is_failure = !transcript.is_success() || (key.decides_repair && child.end != os::Child::End::exited);
  if (!transcript.greeted || (is_failure && may_be_passing_trouble(child, transcript, path_))) return false;
  const bool may_change = key.decides_repair && transcript.has_idle_part();
  const Result result = is_failure ? Result::failure : may_change ? Result::pass_until_restart : Result::pass;
  const bool has_hung = child.end == os::Child::End::timed_out && !transcript.complete;
  // Installing a linker, or a library that was missing, changes one of these.
  std::vector<std::string> remedies;
  if (is_failure)
    remedies = split_list(os::variable("PATH") + os::kListSeparator + "/etc/ld.so.cache", os::kListSeparator);
  return folder_.write(
      full_key(key.text),
      concat({line({bundle_, circumstances(key, result), digits(result), digits(deadline_.count()), digits(now),
                    digits(child.end), child.cause, child.output, digits(has_hung ? cached.hangs_in_a_row + 1 : 0)}),
              stamp_files(key.files), stamp_files(remedies), child.channel}));
}

std::string TrialCache::last_seen(const std::string& job) const {
  // It is stored under two keys. The one with real paths serves other programs, such as the probe. The other one
  // follows the application's bundle.
  std::optional<std::string> seen = folder_.read(job + environment_);
  return (seen ? seen : folder_.read(full_key(job))).value_or("");
}

void TrialCache::store_seen(const std::string& job, const std::string& transcript) const {
  folder_.write(job + environment_, transcript);
  if (full_key(job) != job + environment_) folder_.write(full_key(job), transcript);
}

std::string TrialCache::lock_for(const std::string& keys) const {
  const std::string entry = folder_.path_of(full_key(keys));
  return entry.empty() ? entry : entry.substr(0, entry.rfind('.')) + ".lock";
}

namespace {

// ---- Drivers that are left out ----
// A record is a heading, the stamps of the driver's files, the host's libraries, and a last line with the evidence.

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
