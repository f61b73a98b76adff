#include "app/guard/recovery.hpp"

#include <algorithm>

namespace clshim_impl::guard {
namespace {

using Evidence = LeftOut::Evidence;

constexpr Place kLoading = {Step::load, 0};

bool is_same(const Subject& a, const Subject& b) {
  if (!is_known_driver(a) || !is_known_driver(b)) return is_known_driver(a) == is_known_driver(b);
  return a.library == b.library && a.is_repaired() == b.is_repaired();
}

// The system's library loads every registered driver, so it goes with one of those. False if `subject` would not have
// been loaded anyway.
bool take_out(const Subject& subject, Candidates& candidates) {
  const auto remove_from = [&](std::vector<Subject>& drivers) {
    const auto is_it = [&](const Subject& driver) { return driver.library == subject.library; };
    const std::size_t count = drivers.size();
    drivers.erase(std::remove_if(drivers.begin(), drivers.end(), is_it), drivers.end());
    return drivers.size() < count;
  };
  if (subject.is_repaired()) return remove_from(candidates.repairs);
  if (is_known_driver(subject) ? !remove_from(candidates.drivers) : candidates.libraries.empty()) return false;
  remove_from(candidates.repairs);
  candidates.libraries.clear();
  return true;
}

// A driver that is no candidate any more needs no trial, so it counts as having passed.
bool has_passed(const Subject& subject, const Candidates& candidates, const Screening& screening) {
  if (screening.has_library_passed) return true;
  if (!is_known_driver(subject)) return screening.library ? !screening.library->fault : candidates.libraries.empty();
  for (std::size_t i = 0; i < candidates.drivers.size(); ++i) {
    if (is_same(candidates.drivers[i], subject)) return screening.drivers[i].was_tried && !screening.drivers[i].fault;
  }
  return true;
}

// A conviction beyond doubt is checked again after any change. Any other ends with the change.
bool calls_for_trial(const LeftOut& record) {
  return record.evidence == Evidence::trial &&
         (record.lifetime == kUntilChanged || (record.is_current() && record.fits_this_start));
}

}  // namespace

Recovery::Recovery(const Program& program, const Marks& marks, const Candidates& candidates, bool watches_all_builds)
    : program_(program),
      marks_(marks),
      records_(program, marks.prefix(), candidates),
      watches_all_builds_(watches_all_builds),
      streak_(marks.streak()),
      is_watching_(marks.has_any_ended()) {}

// ---- Before loading ----

void Recovery::screen(Candidates& candidates, const Trials& trials, Observer& observer) {
  std::vector<LeftOut> records = records_.read(marks_.files());
  if (do_ends_call_for_trials() || std::any_of(records.begin(), records.end(), calls_for_trial)) {
    run_trials(candidates, trials, records);
    withdraw_repairs(candidates);
    records = records_.read(files_of_program(marks_.prefix()));  // another start may have convicted a driver meanwhile
    records.insert(records.end(), unstored_.begin(), unstored_.end());
  }
  for (const LeftOut& record : records) {
    if (!record.is_current()) {
      // Its driver is about to be loaded again. If that ends this start too, the next conviction lasts longer.
      os::remove_file(record.file);
      is_watching_ = true;
      if (!record.has_changed && record.fits_this_start) streak_ = std::max(streak_, record.streak);
    } else if (record.fits_this_start && take_out(record.subject, candidates)) {
      Finding finding = record.as_finding(Verdict::left_out);
      finding.notice = finding.fact("way_back");
      observer.on_finding(finding);
    }
  }
}

// One end in a place that the program has got through before convicts nobody, so it needs no trial.
bool Recovery::do_ends_call_for_trials() const {
  const std::vector<Mark>& ends = marks_.ended_in_drivers();
  return marks_.streak() >= 2 ||
         std::any_of(ends.begin(), ends.end(), [](const Mark& end) { return !end.was_passed_before; });
}

// A trial can be wrong about this program: the driver may only be slow, or fail in a way that the program never meets.
// Returns how long the fault keeps its driver out, or nothing if it does not.
std::optional<Lifetime> Recovery::sentence_for(const Finding& fault, const Candidates& candidates,
                                               const std::vector<LeftOut>& earlier) const {
  const auto explains = [&](const Mark& end) {
    if (end.was_passed_before) return false;
    if (end.place == kLoading) return fault.step <= Step::list_devices || fault.step == Step::idle;
    const bool may_be_any_driver = !is_known_driver(fault.subject) || candidates.drivers.size() == 1 ||
                                   fault.step == Step::idle || fault.verdict == Verdict::clash;
    return fault.step >= end.place.step && (may_be_any_driver || end.place.driver == number_of(fault.subject));
  };
  const auto confirms = [&](const LeftOut& record) {
    if (!is_same(record.subject, fault.subject) || record.lifetime != kUntilChanged) return false;
    return record.evidence == Evidence::trial || (record.fits_this_start && record.step == fault.step);
  };
  const std::vector<Mark>& ends = marks_.ended_in_drivers();
  if (fault.verdict != Verdict::hang &&
      (std::any_of(ends.begin(), ends.end(), explains) || std::any_of(earlier.begin(), earlier.end(), confirms))) {
    return kUntilChanged;
  }
  return marks_.streak() >= 2 ? std::optional(lifetime_after(marks_.streak())) : std::nullopt;
}

void Recovery::run_trials(const Candidates& candidates, const Trials& trials, const std::vector<LeftOut>& earlier) {
  Trials::Plan plan{Step::list_devices, true};
  for (const Mark& end : marks_.ended_in_drivers()) {
    if (end.place.step == Step::create_context) plan.last_step = Step::create_context;
  }
  for (const LeftOut& record : earlier) {
    if (!calls_for_trial(record)) continue;
    if (record.step == Step::create_context) plan.last_step = Step::create_context;
    plan.distrusts_passes_until =
        std::max(plan.distrusts_passes_until, os::file_info(record.file).modified_ns / 1'000'000);
  }
  const std::unique_ptr<Screening> screening = guard::screen(candidates, trials.with(plan));
  is_machine_short_ = screening->has_excused_trial;
  for (const LeftOut& record : earlier) {
    const bool is_refuted =
        calls_for_trial(record) && record.fits_this_start && has_passed(record.subject, candidates, *screening);
    if (is_refuted) os::remove_file(record.file);
  }
  if (screening->has_library_passed) return;  // the program loads what the library does

  std::vector<std::pair<Finding, Lifetime>> sentences;
  for (const Finding& fault : screening->faults()) {
    const auto stands = [&](const LeftOut& record) {
      return record.evidence == Evidence::trial && record.is_current() && record.fits_this_start &&
             is_same(record.subject, fault.subject);
    };
    if (std::any_of(earlier.begin(), earlier.end(), stands)) continue;
    if (const auto lifetime = sentence_for(fault, candidates, earlier)) sentences.emplace_back(fault, *lifetime);
  }
  // A fault beyond doubt accounts for the ended starts, so the doubtful ones beside it do not count.
  const bool has_certain =
      std::any_of(sentences.begin(), sentences.end(), [](const auto& one) { return one.second == kUntilChanged; });
  for (const auto& [fault, lifetime] : sentences) {
    if (has_certain && lifetime != kUntilChanged) continue;
    convict({"", {}, fault.subject, fault.step, Evidence::trial, detail_of(fault), lifetime, marks_.streak()});
    // Unlike the record of a crash that was caught, that of a trial is checked again from time to time.
    for (const LeftOut& record : earlier) {
      const bool is_replaced =
          record.evidence == Evidence::caught && record.fits_this_start && lifetime == kUntilChanged;
      if (is_replaced && is_same(record.subject, fault.subject) && unstored_.empty()) os::remove_file(record.file);
    }
  }
}

// A repaired driver that hangs or exits only in this program leaves no evidence. The program does not depend on it,
// since libOpenCL would not have loaded it.
void Recovery::withdraw_repairs(const Candidates& candidates) {
  constexpr unsigned kEndsUntilWithdrawn = 3;
  for (const Mark& end : marks_.ended_in_drivers()) {
    for (const Subject& driver : candidates.repairs) {
      if (end.streak < kEndsUntilWithdrawn || end.place.driver != number_of(driver)) continue;
      convict({"",
               {},
               driver,
               end.place.step,
               Evidence::ended_starts,
               "is where the last starts of the program ended",
               lifetime_after(end.streak - 1),
               end.streak});
    }
  }
}

void Recovery::convict(LeftOut record) {
  if (!records_.store(record)) unstored_.push_back(std::move(record));
}

// ---- While drivers run ----

// The same whether the driver was opened directly or by the system's library.
std::uint64_t Recovery::number_of(const Subject& driver) const {
  const auto is_it = [&](const Subject& known) { return is_known_driver(driver) && known.name == driver.name; };
  const auto known = std::find_if(drivers_.begin(), drivers_.end(), is_it);
  const std::string& file = known != drivers_.end() ? known->file : driver.file;
  return file.empty() ? 0 : checksum(replace_all(os::real_path(file), bundle_of(program_.executable), ""));
}

const Subject* Recovery::first_repaired() const {
  const auto found =
      std::find_if(drivers_.begin(), drivers_.end(), [](const Subject& one) { return one.is_repaired(); });
  return found != drivers_.end() ? &*found : nullptr;
}

void Recovery::begin_loading(const Candidates& candidates, VersionSettings versions) {
  drivers_ = candidates.drivers;
  passes_.read(program_, marks_.prefix(), candidates);
  mark_of_loading_ = marks_.enter_driver({kLoading, passes_.had_passed(kLoading), streak_ + 1});
  is_loading_ = true;
  if (unstored_.empty()) marks_.forget_ends_in_drivers();  // this start's marks carry the streak on
  if (!is_watching_ || candidates.libraries.empty()) return;
  // The system's library starts all drivers in one step. Starting them one by one beforehand lets a crash name one.
  const auto only_drivers = std::make_unique<Candidates>(Candidates{{}, candidates.drivers});
  drivers::Opening opening;
  core::open(opening.search_among(*only_drivers, versions, *this, *this), opening);
  started_one_by_one_ = std::move(opening.notes);
}

void Recovery::finish_loading(drivers::Notes& notes) {
  if (const std::unique_ptr<drivers::Notes> started = std::move(started_one_by_one_)) {
    // The library hands on its drivers' own handles, so later steps can name the driver too.
    for (drivers::PlatformNotes& platform : notes) {
      for (const drivers::PlatformNotes& direct : *started) {
        if (platform.id == direct.id) platform.subject = direct.subject;
      }
    }
  }
  is_loading_ = false;
  marks_.leave(mark_of_loading_);
  passes_.note_files(records_.libraries_of_host());
  passes_.note(kLoading);
}

// The program chooses the arguments of a new context or a build, so a crash there may be its own mistake. It counts
// only against a repaired driver, and in a build under the guard. Nothing if it does not count.
std::optional<Lifetime> Recovery::lifetime_if_caught(Step step, const Subject& subject) const {
  constexpr Lifetime kWhileMachineIsShort{10};
  const bool may_be_mistake = step == Step::create_context || step == Step::build;
  if (subject.kind != Subject::Kind::driver && subject.kind != Subject::Kind::library) return std::nullopt;
  if (step == Step::create_context && !subject.is_repaired()) return std::nullopt;
  if (is_machine_short_) return kWhileMachineIsShort;
  if (!may_be_mistake) return kUntilChanged;
  return subject.is_repaired() ? lifetime_after(streak_ + 1) : kOneDay;
}

// No destructor removes the mark, because a driver's exception should leave it just as a crash does.
void Recovery::take_step(Step step, const Subject& subject, Work work) {
  // A layer hides which driver a call goes to. The repaired one is then suspected, since losing it does no harm.
  const Subject* const repaired = subject.kind == Subject::Kind::process ? first_repaired() : nullptr;
  const Subject& suspect = repaired != nullptr ? *repaired : subject;
  if (step == Step::build && !watches_all_builds_ && !suspect.is_repaired()) return work();

  Place place{step};
  std::string mark;
  std::optional<os::CrashWitness> witness;
  try {
    const os::Uncancellable uncancellable;
    if (!is_loading_ || suspect.is_repaired()) {
      place.driver = number_of(suspect);
      mark = marks_.enter_driver({place, passes_.had_passed(is_loading_ ? kLoading : place), streak_ + 1});
    }
    if (const auto lifetime = is_watching_ ? lifetime_if_caught(step, suspect) : std::nullopt) {
      const auto record = records_.draft({"", {}, suspect, step, Evidence::caught, "", *lifetime, streak_ + 1});
      witness.emplace(record.file, record.text);
    }
  } catch (const std::exception&) {  // without memory the step is taken unwatched
  }
  work();
  try {
    const os::Uncancellable uncancellable;
    marks_.leave(mark);
    if (!mark.empty() && !is_loading_) passes_.note(place);
  } catch (const std::exception&) {  // without memory a later start notes it
  }
}

}  // namespace clshim_impl::guard
