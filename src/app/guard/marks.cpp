// A start enters drivers many times. It makes no new file for each, but renames one idle file that all programs share.
#include "app/guard/marks.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "app/guard/program.hpp"
#include "app/guard/records.hpp"
#include "app/os/system.hpp"
#include "kit/os/files.hpp"

namespace clshim_impl::guard {
namespace {

// The parts of a mark's name, between dashes. The three from kProcess on are its owner.
enum MarkField {
  kKey,
  kPlacedAt,
  kProcess,
  kBirth,
  kInstance,
  kStep,
  kDriver,
  kWasPassed,
  kStreak,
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
        .push_back({{enumerator<Step>(name[kStep]), number<std::uint64_t>(name[kDriver])},
                    name[kWasPassed] == "1",
                    number<std::uint16_t>(name[kStreak]),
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

}  // namespace clshim_impl::guard
