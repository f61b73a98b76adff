// Recovery: how a program gets past a driver that has ended it.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "app/drivers/open.hpp"
#include "app/guard/trials.hpp"

namespace clshim_impl::guard {

// ---- A program's files ----
// Recovery keeps its files for each host and each build of a program.

struct Program {
  static Program current();

  // Stands for this build on this host, wherever its bundle is mounted.
  std::string key() const;

  // Stands for the variables of drivers in this process, likewise.
  std::string variables() const;

  std::string executable;
  std::string library;  // the shared object that holds clshim, or empty. Its update makes a new program too.
};

// The formats of recovery's files, which are also their suffixes.
inline constexpr char kMarkFormat[] = ".mark2";
inline constexpr char kTrialMarkFormat[] = ".trials2";
inline constexpr char kPassesFormat[] = ".passed1";
inline constexpr char kLeftOutFormat[] = ".out3";

// A file that has not changed for this long is probably that of a program which has been replaced or removed.
inline constexpr std::chrono::hours kAbandonedAfter{90 * 24};

// How long a record holds at most, even if nothing changes.
using Lifetime = std::chrono::minutes;
inline constexpr Lifetime kUntilChanged{0};
inline constexpr Lifetime kOneDay = std::chrono::hours(24);

// For what only so many ended starts in a row speak for: a day after two, and twice as long with each further one.
Lifetime lifetime_after(unsigned streak);

// Of a time in milliseconds since 1970. It is never negative, though the clock may have been put back.
std::chrono::milliseconds age_of(std::int64_t time);
std::chrono::milliseconds age_of_file(const std::string& file);

// The folder for all programs. `cache_dir` is the setting.
std::string recovery_folder(const std::string& cache_dir);

// What the paths of a program's files start with. Programs are spread over 256 folders, so that a start reads few names
// besides its own.
std::string file_prefix(const std::string& recovery_folder, const Program& program);

// The files with that prefix. It also clears away the old files of all programs in that folder.
std::vector<std::string> files_of_program(const std::string& prefix);

std::vector<std::string> files_of_all_programs(const std::string& recovery_folder);

// ---- Marks ----
// A mark is an empty file whose name says that a process is inside a driver, or is running trials that nobody asked
// for. One that outlives its process tells the next start of the program where that process ended.

// Where a start is.
struct Place {
  Step step = Step::none;
  std::uint64_t driver = 0;  // a checksum of its file's path, or 0 for all drivers or an unknown one

  bool operator==(const Place& other) const { return step == other.step && driver == other.driver; }
};

struct Mark {
  Place place;
  bool was_passed_before = false;  // an earlier start got through that place, with the same files and variables
  unsigned streak = 0;             // how many starts in a row have ended like this, if this one does
  std::int64_t placed_at = 0;      // in milliseconds since 1970
  std::string file = {};
};

class Marks {
 public:
  // Reads the marks of other starts. `prefix` is that of the program's files.
  explicit Marks(const std::string& prefix);

  const std::string& prefix() const { return prefix_; }
  // All of the program's files, as they were when the marks were read.
  const std::vector<std::string>& files() const { return files_; }

  const std::vector<Mark>& ended_in_drivers() const { return ended_in_drivers_; }
  // When the latest of those entered its driver, or 0.
  std::int64_t suspected_since() const;
  // The longest of their streaks.
  unsigned streak() const;
  bool has_any_ended() const { return !ended_in_drivers_.empty() || !ended_in_trials_.empty(); }
  void forget_ends_in_drivers() const;

  // Returns the mark's file, or an empty text if there can be none. Any thread may call these two.
  std::string enter_driver(const Mark& mark) const;
  void leave(const std::string& file) const;

  // Whether the folder takes a mark.
  bool can_be_kept() const;

  // A sandbox may end a program that starts a process, so a start may have to do without trials after one that ended in
  // its own. This is then false, and also if there can be no mark.
  bool begin_trials(bool decide_repair);
  void note_that_helpers_have_started();
  void end_trials();

  // Call it once this start wants no more trials.
  void end_screening() const;

 private:
  std::string name_for(const Mark& mark, const std::string& owner, const char* format) const;
  bool read_marks();
  bool place(const std::string& file) const;
  bool are_trials_put_off(bool decide_repair);

  std::string prefix_;
  std::string owner_;
  std::string idle_mark_;
  std::vector<std::string> files_;
  std::vector<Mark> ended_in_drivers_;
  std::vector<Mark> ended_in_trials_;

  bool has_wanted_trials_ = false;
  bool is_without_trials_ = false;
  Mark trial_mark_;
};

// ---- Passes ----
// The places that a program has got through before, with the same files, system kernel and variables.
// A start that ends in one of those was probably interrupted, whatever a trial says of the driver.

class Passes {
 public:
  // `prefix` is that of the program's files, and `candidates` is what this start loads.
  void read(const Program& program, const std::string& prefix, const Candidates& candidates);

  // In an earlier start.
  bool had_passed(Place place) const;

  // Call it before the first `note`. The libraries that the host had not loaded are the drivers' files.
  void note_files(const std::vector<std::string>& libraries_of_host);

  // Any thread may call it. It writes only for a place that is new.
  void note(Place place);

 private:
  void remove_old_files() const;

  std::string prefix_;
  std::string file_;
  std::string bundle_;
  std::vector<Place> earlier_;

  os::Lock lock_;
  std::string text_;  // of the file, or empty if there is none that holds
};

// ---- Drivers that are left out ----
// The record of each driver that recovery leaves out of a program.

struct LeftOut {
  enum class Evidence {
    trial,        // it failed one
    caught,       // it crashed in the program itself
    ended_starts  // a repaired driver in which start after start ended
  };

  std::string file;  // of the record
  Program program;
  Subject subject;
  Step step = Step::none;
  Evidence evidence = Evidence::trial;
  std::string fault = {};  // what it did, such as `crashed (SIGSEGV) at the step "load"`
  Lifetime lifetime = kUntilChanged;
  unsigned streak = 0;  // of the ended starts that led to it

  bool has_lapsed = false;
  bool has_changed = false;     // the driver's files or the system's kernel
  bool fits_this_start = true;  // it has the same variables and, unless a trial showed the fault, the host's libraries

  bool is_current() const { return !has_lapsed && !has_changed; }
  Finding as_finding(Verdict verdict) const;
};

// A platform behind the system's library is a driver whose own library is not known.
inline bool is_known_driver(const Subject& subject) {
  return subject.kind == Subject::Kind::driver && !subject.library.empty();
}

// The records of this program.
class LeftOutRecords {
 public:
  // `prefix` is that of the program's files, and `candidates` is all that it could load. Nothing is loaded yet.
  LeftOutRecords(const Program& program, const std::string& prefix, const Candidates& candidates);

  const std::vector<std::string>& libraries_of_host() const { return libraries_of_host_; }

  // It removes those that are damaged.
  std::vector<LeftOut> read(const std::vector<std::string>& files_of_program) const;

  // It sets the record's file and program. False if it could not be written.
  bool store(LeftOut& record) const;

  // For an os::CrashWitness. The text ends where the name of the signal goes.
  struct Draft {
    std::string file;
    std::string text;
  };
  Draft draft(const LeftOut& record) const;

 private:
  std::string stamps_behind(const Subject& subject) const;
  std::optional<LeftOut> read_unfinished(const std::string& file) const;

  Program program_;
  std::string prefix_;
  Candidates candidates_;
  std::vector<std::string> libraries_of_host_;
};

// Those of every program on this host that still hold.
std::vector<LeftOut> all_left_out(const std::string& recovery_folder);

// ---- Recovery ----
// Lets a program start although a driver has ended it before.
//
// A start leaves a mark on disk while it is inside a driver. A mark whose owner has ended proves nothing, since Ctrl-C
// leaves one too. It only makes the next start look for evidence: a driver that fails a trial, or one that is caught
// crashing. docs/guard.md has the rules.

class Recovery final : public Observer {
 public:
  // `candidates` is all that the program could load. With `watches_all_builds`, it is under the guard.
  Recovery(const Program& program, const Marks& marks, const Candidates& candidates, bool watches_all_builds);

  // Takes out of `candidates` what there is evidence against, and tells the user of each.
  void screen(Candidates& candidates, const Trials& trials, Observer& observer);

  void begin_loading(const Candidates& candidates, VersionSettings versions);
  void finish_loading(drivers::Notes& notes);

  bool watches_builds() const { return watches_all_builds_ || first_repaired() != nullptr; }
  void take_step(Step step, const Subject& subject, Work work) override;

 private:
  bool do_ends_call_for_trials() const;
  std::optional<Lifetime> sentence_for(const Finding& fault, const Candidates& candidates,
                                       const std::vector<LeftOut>& earlier) const;
  void run_trials(const Candidates& candidates, const Trials& trials, const std::vector<LeftOut>& earlier);
  void withdraw_repairs(const Candidates& candidates);
  void convict(LeftOut record);

  std::uint64_t number_of(const Subject& driver) const;
  const Subject* first_repaired() const;
  std::optional<Lifetime> lifetime_if_caught(Step step, const Subject& subject) const;

  Program program_;
  const Marks& marks_;
  LeftOutRecords records_;
  Passes passes_;
  bool watches_all_builds_;

  unsigned streak_;                // of the ended starts before this one
  bool is_watching_;               // for crashes
  bool is_machine_short_ = false;  // of processes or memory, as a trial has shown
  std::vector<LeftOut> unstored_;  // records that could not be written
  std::vector<Subject> drivers_;   // that this start loads

  bool is_loading_ = false;
  std::string mark_of_loading_;
  std::unique_ptr<drivers::Notes> started_one_by_one_;
};

}  // namespace clshim_impl::guard
