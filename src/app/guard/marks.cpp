// A start enters drivers many times. It makes no new file for each, but renames one spare file that all programs share.
#include "app/guard/marks.hpp"

#include <atomic>
#include <mutex>

#include "app/guard/program.hpp"
#include "app/guard/records.hpp"
#include "app/os/system.hpp"
#include "kit/os/files.hpp"

namespace clshim_impl::guard {
namespace {

// The parts of a mark's name, between dashes. The three from kProcess on are its owner.
enum MarkField { kKey, kPlacedAt, kProcess, kBirth, kInstance, kSuspectedSince, kSerial, kMarkFieldCount };

constexpr char kDeadOwner[] = "0-0-0";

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

}  // namespace

Suspicion read_marks(const std::vector<std::string>& files_of_program) {
  Suspicion suspicion;
  for (const std::string& file : files_of_program) {
    Fields name = split(os::file_name(file), '-');
    name.resize(kMarkFieldCount);
    const auto time = number<std::int64_t>(name[kPlacedAt]);
    if (ends_with(file, kMarkFormat) && !seems_alive(name)) {
      suspicion.ended_in_driver.push_back(file);
      suspicion.since = std::max(suspicion.since, time);
    } else if (ends_with(file, kTrialMarkFormat) && seems_alive(name)) {
      suspicion.is_being_tried = true;
      suspicion.since = std::max(suspicion.since, number<std::int64_t>(name[kSuspectedSince]));
    } else if (ends_with(file, kTrialMarkFormat)) {
      suspicion.ended_in_trials.push_back(file);
      suspicion.trials_began = std::max(suspicion.trials_began, time);
    }
  }
  return suspicion;
}

Marks::Marks(const std::string& prefix)
    : prefix_(prefix),
      owner_(concat({digits(os::process_id()), "-", os::process_birth(os::process_id()), "-", this_instance()})),
      spare_(os::parent_folder(os::parent_folder(prefix)) + "/spare") {}

std::string Marks::new_name(const std::string& owner, const char* format, std::int64_t suspected_since) const {
  static std::atomic<unsigned> serial{0};
  return concat({prefix_, digits(os::milliseconds_now()), "-", owner, "-", digits(suspected_since), "-",
                 digits(serial++), format});
}

bool Marks::place(const std::string& mark) const { return os::rename_file(spare_, mark) || os::make_file(mark); }

void Marks::put_away(const std::string& mark) const {
  if (!os::rename_file(mark, spare_)) os::remove_file(mark);
}

void Marks::enter_driver() {
  const std::lock_guard lock(lock_);
  if (entered_ == 0) {
    driver_mark_ = new_name(owner_, kMarkFormat);
    place(driver_mark_);
  }
  ++entered_;
}

void Marks::leave_driver() {
  const std::lock_guard lock(lock_);
  if (--entered_ == 0) put_away(driver_mark_);
}

bool Marks::begin_trials(const Suspicion& suspicion) {
  trial_mark_ = new_name(owner_, kTrialMarkFormat, suspicion.since);
  // Renaming works even on a disk that has no room for another file.
  const std::vector<std::string>& dead = suspicion.ended_in_driver;
  const bool is_placed = (!dead.empty() && os::rename_file(dead[0], trial_mark_)) || place(trial_mark_);
  if (!is_placed) return false;
  for (const std::string& mark : dead) os::remove_file(mark);
  for (const std::string& mark : suspicion.ended_in_trials) os::remove_file(mark);
  return true;
}

void Marks::end_trials(bool keeps_suspicion) {
  if (!keeps_suspicion || !os::rename_file(trial_mark_, new_name(kDeadOwner, kMarkFormat))) put_away(trial_mark_);
}

}  // namespace clshim_impl::guard
