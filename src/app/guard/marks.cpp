// What a start leaves for the next: where it is, and where it has got through.
#include <algorithm>
#include <atomic>
#include <utility>

#include "app/guard/recovery.hpp"

namespace clshim_impl::guard {
namespace {

// ---- A program's files ----

constexpr const char* kFormats[] = {kMarkFormat, kTrialMarkFormat, kPassesFormat, kLeftOutFormat};

bool is_outdated(const std::string& file) {
  return std::any_of(std::begin(kFormats), std::end(kFormats),
                     [&](const char* format) { return store::has_older_format(file, format); });
}

bool is_of_recovery(const std::string& file) {
  const auto is_its_format = [&](const char* format) { return ends_with(file, format); };
  return std::any_of(std::begin(kFormats), std::end(kFormats), is_its_format) || is_outdated(file);
}

// A mark's name holds the time at which it was placed.
bool is_abandoned_mark(const std::string& file) {
  if (!ends_with(file, kMarkFormat) && !ends_with(file, kTrialMarkFormat)) return false;
  const std::vector<std::string> name = split(os::file_name(file), '-');
  return name.size() > 1 && age_of(number<std::int64_t>(name[1])) > kAbandonedAfter;
}

}  // namespace

Program Program::current() { return {os::executable_path(), os::own_shared_object()}; }

std::string Program::key() const {
  std::string text = os::host_name();
  for (const std::string& file : {executable, library}) {
    const os::FileInfo info = os::file_info(file);
    text += line({os::file_name(file), digits(info.size), digits(info.modified_ns)});
  }
  return hex(checksum(text), 16);
}

std::string Program::variables() const {
  return hex(checksum(replace_all(join(cache::driver_environment(), "\n"), bundle_of(executable), "")));
}

Lifetime lifetime_after(unsigned streak) {
  constexpr unsigned kMostDoublings = 5;
  return kOneDay * (1U << std::min(std::max(streak, 2U) - 2, kMostDoublings));
}

std::chrono::milliseconds age_of(std::int64_t time) {
  return std::chrono::abs(std::chrono::milliseconds(os::milliseconds_now() - time));
}

std::chrono::milliseconds age_of_file(const std::string& file) {
  return age_of(os::file_info(file).modified_ns / 1'000'000);
}

std::string recovery_folder(const std::string& cache_dir) { return store::own_folder(cache_dir, "recovery"); }

std::string file_prefix(const std::string& recovery_folder, const Program& program) {
  const std::string key = program.key();
  return concat({recovery_folder, "/", key.substr(0, 2), "/", key, "-"});
}

std::vector<std::string> files_of_program(const std::string& prefix) {
  std::vector<std::string> files;
  for (const std::string& file : os::list_folder(os::parent_folder(prefix))) {
    if (is_outdated(file) || is_abandoned_mark(file)) {
      os::remove_file(file);
    } else if (starts_with(os::file_name(file), os::file_name(prefix))) {
      files.push_back(file);
    }
  }
  return files;
}

std::vector<std::string> files_of_all_programs(const std::string& recovery_folder) {
  std::vector<std::string> files;
  for (const std::string& folder : os::list_folder(recovery_folder)) {
    for (const std::string& file : os::list_folder(folder)) {
      if (is_of_recovery(file)) files.push_back(file);
    }
  }
  return files;
}

namespace {

// ---- Marks ----
// A start enters drivers many times. It makes no new file for each, but renames one idle file that all programs share.

// The parts of a mark's name, between dashes. The three from kProcess on are its owner.
enum MarkField {
  kKey,
  kPlacedAt,
  kProcess,
  kBirth,
  kInstance,
  kMarkStep,
  kDriver,
  kWasPassed,
  kMarkStreak,
  kSerial,
  kMarkFieldCount
};

constexpr char kDeadOwner[] = "0-0-0";

// The steps of a mark of trials. The last is that of a dead one, once a start has done without trials for it.
constexpr Step kStartingHelpers = Step::start;
constexpr Step kWaitingForHelpers = Step::idle;
constexpr Step kHeeded = Step::none;

// Tells our marks from those of a program that had this process before an exec.
std::string this_instance() {
  static std::atomic<std::uint64_t> first_use{0};
  std::uint64_t never = 0;
  first_use.compare_exchange_strong(never, std::chrono::steady_clock::now().time_since_epoch().count());
  return digits(first_use.load());
}

// A wrong guess only costs a round of trials.
bool seems_alive(const Fields& mark) {
  const auto process = number<unsigned long>(mark[kProcess]);
  if (process == os::process_id()) return mark[kInstance] == this_instance();
  return os::process_birth(process) == mark[kBirth];
}

template <class Number>
Number highest(const std::vector<Mark>& marks, Number Mark::*member) {
  Number most = 0;
  for (const Mark& mark : marks) most = std::max(most, mark.*member);
  return most;
}

}  // namespace

Marks::Marks(const std::string& prefix)
    : prefix_(prefix),
      owner_(concat({digits(os::process_id()), "-", os::process_birth(os::process_id()), "-", this_instance()})),
      idle_mark_(os::parent_folder(os::parent_folder(prefix)) + "/spare") {
  constexpr int kMostReadings = 20;
  for (int reading = 1; !read_marks() && reading < kMostReadings; ++reading) {
  }
}

// False if a mark has gone meanwhile. Its owner has then finished, and may have left a record that the list lacks.
bool Marks::read_marks() {
  files_ = files_of_program(prefix_);
  ended_in_drivers_.clear();
  ended_in_trials_.clear();
  bool is_whole = true;
  for (const std::string& file : files_) {
    Fields name = split(os::file_name(file), '-');
    name.resize(kMarkFieldCount);
    const bool is_of_trials = ends_with(file, kTrialMarkFormat);
    if ((!is_of_trials && !ends_with(file, kMarkFormat)) || seems_alive(name)) continue;
    if (os::file_info(file).kind == os::FileKind::missing) {
      is_whole = false;
      continue;
    }
    (is_of_trials ? ended_in_trials_ : ended_in_drivers_)
        .push_back({{enumerator<Step>(name[kMarkStep]), number<std::uint64_t>(name[kDriver])},
                    name[kWasPassed] == "1",
                    number<std::uint16_t>(name[kMarkStreak]),
                    number<std::int64_t>(name[kPlacedAt]),
                    file});
  }
  return is_whole;
}

std::int64_t Marks::suspected_since() const { return highest(ended_in_drivers_, &Mark::placed_at); }

unsigned Marks::streak() const { return highest(ended_in_drivers_, &Mark::streak); }

void Marks::forget_ends_in_drivers() const {
  for (const Mark& mark : ended_in_drivers_) leave(mark.file);
}

std::string Marks::name_for(const Mark& mark, const std::string& owner, const char* format) const {
  static std::atomic<unsigned> serial{0};
  return concat({prefix_, digits(os::milliseconds_now()), "-", owner, "-", digits(mark.place.step), "-",
                 digits(mark.place.driver), "-", digits(mark.was_passed_before), "-", digits(mark.streak), "-",
                 digits(serial++), format});
}

bool Marks::place(const std::string& file) const { return os::rename_file(idle_mark_, file) || os::make_file(file); }

std::string Marks::enter_driver(const Mark& mark) const {
  std::string file = name_for(mark, owner_, kMarkFormat);
  return place(file) ? file : "";
}

void Marks::leave(const std::string& file) const {
  if (!file.empty() && !os::rename_file(file, idle_mark_)) os::remove_file(file);
}

bool Marks::can_be_kept() const {
  const std::string file = name_for({{kHeeded}}, owner_, kTrialMarkFormat);
  const bool is_placed = place(file);
  leave(file);
  return is_placed;
}

// Ctrl-C during the trials of a repair must not cost the program its GPU for days. So that is believed once, if it came
// while the helpers were running, and then only one start does without trials.
bool Marks::are_trials_put_off(bool decide_repair) {
  const auto is_earlier = [](const Mark& a, const Mark& b) { return a.placed_at < b.placed_at; };
  const auto latest = std::max_element(ended_in_trials_.begin(), ended_in_trials_.end(), is_earlier);
  if (latest == ended_in_trials_.end() || latest->place.step == kHeeded || latest->placed_at < suspected_since())
    return false;
  if (!decide_repair || latest->place.step == kStartingHelpers || latest->streak >= 2) {
    return age_of(latest->placed_at) < lifetime_after(latest->streak);
  }
  os::rename_file(latest->file, name_for({{kHeeded}, false, latest->streak}, kDeadOwner, kTrialMarkFormat));
  return true;
}

bool Marks::begin_trials(bool decide_repair) {
  if (!std::exchange(has_wanted_trials_, true)) is_without_trials_ = are_trials_put_off(decide_repair);
  if (is_without_trials_) return false;
  trial_mark_ = {{kStartingHelpers}, false, highest(ended_in_trials_, &Mark::streak) + 1};
  trial_mark_.file = name_for(trial_mark_, owner_, kTrialMarkFormat);
  if (!place(trial_mark_.file)) return false;
  for (const Mark& mark : std::exchange(ended_in_trials_, {})) os::remove_file(mark.file);
  return true;
}

void Marks::note_that_helpers_have_started() try {
  trial_mark_.place.step = kWaitingForHelpers;
  std::string renamed = name_for(trial_mark_, owner_, kTrialMarkFormat);
  if (os::rename_file(trial_mark_.file, renamed)) trial_mark_.file.swap(renamed);
} catch (const std::bad_alloc&) {  // the helpers must be waited for all the same
}

void Marks::end_trials() { leave(std::exchange(trial_mark_.file, {})); }

void Marks::end_screening() const {
  if (has_wanted_trials_) return;
  for (const Mark& mark : ended_in_trials_) os::remove_file(mark.file);
}

// ---- Passes ----
// The file has the program's bundle, the stamps of the drivers' files, and a line for each place.

void Passes::read(const Program& program, const std::string& prefix, const Candidates& candidates) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 20;
  prefix_ = prefix;
  bundle_ = bundle_of(program.executable);
  std::string circumstances = os::kernel_version() + program.variables();
  for (const std::vector<Subject>* subjects : {&candidates.libraries, &candidates.drivers}) {
    for (const Subject& subject : *subjects) circumstances += line({subject.library});
  }
  file_ = concat({prefix, hex(checksum(replace_all(circumstances, bundle_, ""))), kPassesFormat});

  std::string text = os::read_file(file_, kMostBytes).value_or("");
  const std::vector<Fields> lines = records(text);
  if (lines.empty() || !are_stamps_current(text, lines[0][0], bundle_)) return;
  for (const Fields& f : lines) {
    if (f[0] == "place") earlier_.push_back({enumerator<Step>(f[1]), number<std::uint64_t>(f[2])});
  }
  text_ = std::move(text);
}

bool Passes::had_passed(Place place) const { return std::count(earlier_.begin(), earlier_.end(), place) != 0; }

void Passes::note_files(const std::vector<std::string>& libraries_of_host) {
  if (!text_.empty()) return;
  std::vector<std::string> files;
  for (const os::LoadedLibrary& library : os::loaded_libraries()) {
    if (std::count(libraries_of_host.begin(), libraries_of_host.end(), library.file) == 0)
      files.push_back(library.file);
  }
  text_ = line({bundle_}) + stamp_files(files);
  remove_old_files();
}

void Passes::note(Place place) {
  if (had_passed(place)) return;
  const std::string entry = line({"place", digits(place.step), digits(place.driver)});
  const os::Locked locked(lock_);
  if (!contains(text_, entry)) os::write_atomically(file_, text_ += entry);
}

// A program keeps a file for each set of variables, and those may differ at every start.
void Passes::remove_old_files() const {
  constexpr std::size_t kMostOfAProgram = 16;
  std::vector<std::string> own;
  std::vector<std::int64_t> ages;
  for (const std::string& file : os::list_folder(os::parent_folder(prefix_))) {
    if (!contains(os::file_name(file), kPassesFormat)) continue;
    const std::chrono::milliseconds age = age_of_file(file);
    if (age > kAbandonedAfter) os::remove_file(file);
    if (!starts_with(os::file_name(file), os::file_name(prefix_))) continue;
    own.push_back(file);
    ages.push_back(age.count());
  }
  const std::vector<std::size_t> newest_first = ascending_order(ages);
  for (std::size_t i = kMostOfAProgram - 1; i < own.size(); ++i) os::remove_file(own[newest_first[i]]);
}

}  // namespace clshim_impl::guard
