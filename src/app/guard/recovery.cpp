#include "app/guard/recovery.hpp"

#include <algorithm>

#include "app/drivers/repair.hpp"
#include "app/guard/screening.hpp"
#include "app/os/crash_witness.hpp"
#include "app/os/host_state.hpp"
#include "kit/os/files.hpp"

namespace clshim_impl::guard {
namespace {

// The system's library loads every driver but a spare, so it goes too. False if `subject` would not have been loaded
// anyway.
bool take_out(const Subject& subject, Candidates& candidates) {
  std::vector<Subject>& drivers = candidates.drivers;
  if (is_known_driver(subject)) {
    const auto is_it = [&](const Subject& driver) { return driver.library == subject.library; };
    const auto found = std::find_if(drivers.begin(), drivers.end(), is_it);
    if (found == drivers.end()) return false;
    const bool is_spare = drivers::is_spare(*found);
    drivers.erase(std::remove_if(drivers.begin(), drivers.end(), is_it), drivers.end());
    if (is_spare) return true;
  } else if (candidates.libraries.empty()) {
    return false;
  }
  candidates.libraries.clear();
  return true;
}

// Without a new trial, a driver that failed its last one stays out until it changes.
bool stays_out(const LeftOut& record, Candidates& candidates) {
  if (!record.is_current) os::remove_file(record.file);
  return record.is_current && take_out(record.subject, candidates);
}

// A driver that is no candidate any more needs no trial, so it counts as tried.
bool was_tried(const Subject& subject, const Candidates& candidates, const Screening& screening) {
  if (!is_known_driver(subject)) return screening.library || candidates.libraries.empty();
  for (std::size_t i = 0; i < candidates.drivers.size(); ++i) {
    if (candidates.drivers[i].library == subject.library) return screening.drivers[i].was_tried;
  }
  return true;
}

// A sandbox may end a program that starts a process, so the start after one that ended in its trials does without them.
// A driver that has failed would call for trials again at once, so while there is one, they are put off for a day.
void forget_interrupted_trials(const Suspicion& suspicion, bool has_failed_driver) {
  const std::chrono::milliseconds age(os::milliseconds_now() - suspicion.trials_began);
  if (has_failed_driver && std::chrono::abs(age) < kOneDay) return;
  for (const std::string& mark : suspicion.ended_in_trials) os::remove_file(mark);
}

}  // namespace

void Recovery::screen(Candidates& candidates, Trials& trials, Observer& observer) {
  const std::vector<std::string> files = files_of_program(prefix_);
  const Suspicion suspicion = read_marks(files);
  bool is_suspicious = !suspicion.ended_in_driver.empty() || suspicion.is_being_tried;
  std::vector<LeftOut> left_out;
  std::vector<LeftOut> failed_before;
  for (const LeftOut& record : records_.read(files)) {
    if (!record.was_caught) {
      failed_before.push_back(record);
    } else if (stays_out(record, candidates)) {
      left_out.push_back(record);
    } else if (!record.is_current) {
      is_suspicious = true;  // it has crashed before, and is about to be loaded again
    }
  }
  is_watching_ = is_suspicious || !suspicion.ended_in_trials.empty();

  const bool are_trials_put_off = !suspicion.ended_in_trials.empty() && suspicion.ended_in_driver.empty();
  if ((is_suspicious || !failed_before.empty()) && !are_trials_put_off && marks_.begin_trials(suspicion)) {
    trials.distrust_passes_until(suspicion.since);
    for (const LeftOut& record : run_trials(candidates, trials, failed_before)) left_out.push_back(record);
  } else {
    forget_interrupted_trials(suspicion, !failed_before.empty());
    for (const LeftOut& record : failed_before) {
      if (stays_out(record, candidates)) left_out.push_back(record);
    }
  }
  for (const LeftOut& record : left_out) {
    Finding finding = record.as_finding(Verdict::left_out);
    finding.notice = finding.fact("way_back");
    observer.on_finding(finding);
  }
}

// The records of the faults that it finds replace the `earlier` ones.
std::vector<LeftOut> Recovery::run_trials(Candidates& candidates, const Trials& trials,
                                          const std::vector<LeftOut>& earlier) {
  const std::unique_ptr<Screening> screening = guard::screen(candidates, trials);
  is_machine_short_ = screening->has_excused_trial;
  std::vector<LeftOut> failed;
  for (const Finding& fault : screening->faults()) failed.push_back(records_.store_trial_fault(fault));
  const auto is_stored = [](const LeftOut& record) { return record.is_current; };
  marks_.end_trials(!std::all_of(failed.begin(), failed.end(), is_stored));

  for (const LeftOut& record : earlier) {
    const auto is_renewed = [&](const LeftOut& now) { return os::file_name(now.file) == os::file_name(record.file); };
    if (std::any_of(failed.begin(), failed.end(), is_renewed)) continue;
    if (was_tried(record.subject, candidates, *screening)) {
      os::remove_file(record.file);
    } else if (stays_out(record, screening->safe)) {
      failed.push_back(record);
    }
  }
  candidates = std::move(screening->safe);
  return failed;
}

void Recovery::begin_loading(const Candidates& candidates, VersionSettings versions) {
  marks_.enter_driver();
  if (!is_watching_ || candidates.libraries.empty()) return;
  // The system's library starts all drivers in one step. Starting them one by one beforehand lets a crash name one.
  started_one_by_one_ = std::make_unique<drivers::Opened>();
  drivers::open_candidates(*started_one_by_one_, {{}, candidates.drivers}, versions, *this, *this);
}

void Recovery::finish_loading(drivers::Opened& opened) {
  if (const std::unique_ptr<drivers::Opened> started = std::move(started_one_by_one_)) {
    // The library hands on its drivers' own handles, so later steps can name the driver too.
    for (drivers::PlatformNotes& platform : opened.notes) {
      for (const drivers::PlatformNotes& direct : started->notes) {
        if (platform.id == direct.id) platform.subject = direct.subject;
      }
    }
  }
  marks_.leave_driver();
}

// No destructor removes the mark, because a driver's exception should leave it just as a crash does.
void Recovery::take_step(Step step, const Subject& subject, Work work) {
  // The program chose the arguments of clCreateContext, so a crash in it may be the program's own mistake. Only a trial
  // can show that it is the driver's. The same goes for builds, but no trial has the program's kernels.
  const bool can_blame =
      step != Step::create_context && (subject.kind == Subject::Kind::driver || subject.kind == Subject::Kind::library);
  constexpr Lifetime kWhileMachineIsShort{10};
  const Lifetime lifetime = is_machine_short_ ? kWhileMachineIsShort : step == Step::build ? kOneDay : kUntilChanged;

  bool is_marked = false;
  std::optional<os::CrashWitness> witness;
  try {
    const os::Uncancellable uncancellable;
    marks_.enter_driver();
    is_marked = true;
    if (is_watching_ && can_blame) {
      const LeftOutRecords::Draft record = records_.draft_crash(subject, step, lifetime);
      witness.emplace(record.file, record.text);
    }
  } catch (const std::exception&) {  // without memory the step is taken unwatched
  }
  work();
  if (is_marked) marks_.leave_driver();
}

}  // namespace clshim_impl::guard
