// Trials in helpers, and what is decided from them.
#pragma once

#include <chrono>

#include "app/guard/protocol.hpp"
#include "app/os/processes.hpp"
#include "kit/store.hpp"

namespace clshim_impl::guard {

// ---- Helpers ----

// For a program that calls clshim_run_helper.
void use_program_as_helper();

// ---- Shortage ----
// Telling a trial that the machine let down from one that the driver failed. Trials run side by side and take two
// processes each, so they can run out of threads or memory where the program alone would not.

// In a helper: whether there is room for the threads of so many trials, with their stacks. The threads never end.
bool can_start_threads_for(std::size_t trials);

// ---- Stored results ----
// Remembers how trials ended.

// What a trial is about.
struct CacheKey {
  std::string text;                // who runs it, its job and the variables that it was given
  std::vector<std::string> files;  // all that the job's names could open
  bool decides_repair = false;     // a failure then holds until the machine restarts
};

struct CachedResult {
  bool holds = false;
  os::Child child;
  unsigned hangs_in_a_row = 0;  // How often it hung before. Kept after the entry expires.
};

// Times are in milliseconds since 1970.
class TrialCache {
 public:
  // A failure may have been the machine's rather than the driver's, in a way that we cannot see.
  static constexpr std::int64_t kFailureLifeMs = 600'000;

  explicit TrialCache(const GuardSettings& settings);

  // Trials that passed at that time or earlier are run again.
  void distrust_passes_until(std::int64_t time) { passes_distrusted_until_ = time; }

  CachedResult find(const CacheKey& key, std::int64_t now) const;

  // A failure that the driver did not cause, such as a full disk, is not kept. Says whether this answer was.
  bool store(const CacheKey& key, const CachedResult& cached, std::int64_t now) const;

  // The latest transcript for a job, whichever helper sent it and however old it is.
  std::string last_seen(const std::string& job) const;
  void store_seen(const std::string& job, const std::string& transcript) const;

  // The file to hold while the trials behind `keys` run, or empty.
  std::string lock_for(const std::string& keys) const;

  void clear() const { folder_.clear(); }

 private:
  std::string full_key(const std::string& key) const;

  std::string path_;
  store::CacheFolder folder_;
  std::string environment_;
  std::string bundle_;
  std::chrono::milliseconds deadline_;
  std::int64_t passes_distrusted_until_ = 0;
};

// ---- Trials ----

class Marks;
// Loading libraries and drivers in other processes, to see whether those survive.

struct Outcome {
  bool was_tried = false;
  Report report;
  std::optional<Finding> fault;         // it crashed, exited, threw or hung, or the trial was given up
  std::optional<Finding> helper_fault;  // no helper could try it
  bool was_excused = false;             // it counts as not tried, because the machine let its trial down
};

// The end of what a trial printed, as one line.
std::string last_words(const std::string& output);

// A trial of another kind, which only the diagnosis understands. It is never stored.
struct RetrialOrder {
  std::string instructions;
  std::vector<std::string> changes = {};  // NAME=value sets a variable for it, and NAME unsets one
  os::Child child = {};                   // set by the trial
};

enum class Purpose {
  guard,      // a trial that does not finish counts against its driver
  unasked,    // for recovery and repair, which need evidence
  diagnosis,  // like the guard, but it is never answered from the cache, and reports excused failures too
};

class Trials {
 public:
  struct Plan {
    Step last_step = Step::run;
    bool lingers = false;  // for drivers whose own threads crash
    bool decides_repair = false;
    std::int64_t distrusts_passes_until = 0;  // in milliseconds since 1970
  };

  // Trials that nobody has asked for keep a mark among `marks`, and distrust the passes before a start that ended.
  Trials(Purpose purpose, const GuardSettings& settings, os::CallOff call_off, Observer& observer,
         Marks* marks = nullptr)
      : purpose_(purpose), settings_(settings), call_off_(call_off), observer_(observer), marks_(marks) {}

  Trials with(Plan plan) const;

  // One outcome for each set of candidates, all tried side by side. A trial of libraries also depends on `drivers`.
  // If there are `orders`, there is one for each set.
  std::vector<Outcome> run(const std::vector<Candidates>& sets, const std::vector<Subject>& drivers = {},
                           RetrialOrder* orders = nullptr) const;

 private:
  struct Trial;

  void prepare(Trial& trial, const std::string& helper, const std::vector<Subject>& drivers) const;
  void look_up_or_run(std::vector<Trial>& trials, const std::string& helper) const;
  std::vector<os::Child> run_helpers(const std::string& helper, const std::vector<os::Task>& tasks,
                                     bool may_excuse) const;
  void excuse_failures(std::vector<os::Child>& children, const std::string& helper) const;
  Outcome outcome_of(const Trial& trial, const std::string& helper) const;

  Purpose purpose_;
  const GuardSettings& settings_;
  os::CallOff call_off_;
  Observer& observer_;
  Marks* marks_;
  Plan plan_;
};

// ---- Screening ----
// Decides, from trials, what is safe to load.

struct Screening {
  Candidates safe;
  std::vector<Outcome> drivers;    // each candidate driver alone; a clash shows as its fault
  std::optional<Outcome> library;  // unless a driver ruled the library out
  Report result;                   // what loading `safe` gave in a helper
  std::optional<Finding> helper_fault;
  bool has_excused_trial = false;
  bool has_library_passed = false;  // and has a platform, whatever the drivers did alone

  // Why each of the others is not among `safe`.
  std::vector<Finding> faults() const;
  // What the user must be told under the guard: those faults, the devices that failed, and the lack of a helper.
  std::vector<Finding> notices() const;
  std::vector<PlatformReport> failures() const;
};

// The platforms with a device that failed its trial.
void add_failures(const Report& report, std::vector<PlatformReport>& failures);

// It leaves the candidates' repairs untried.
// The result is on the heap because it is large, and the thread that loads may have a small stack.
std::unique_ptr<Screening> screen(const Candidates& candidates, const Trials& trials);

// ---- Repairs ----
// Decides, before anything is loaded into the program, which of the drivers that the system's loader misses are used.
// Each must run a kernel in a helper, beside the other drivers, add a device, and leave every other device as it was.

struct RepairDecision {
  Candidates candidates;          // what to load: as before if nothing is repaired, and otherwise only drivers
  Report report;                  // what that gave in its trial
  std::vector<Subject> needed;    // the repairs, apart from those for a GPU that another driver serves
  std::vector<Finding> findings;  // what is repaired, and what is not and why
};

// The result is on the heap because it is large, and the thread that loads may have a small stack.
std::unique_ptr<RepairDecision> decide_repairs(const Candidates& candidates, const Trials& trials);

// For a program that has no folder in which to keep a mark.
std::vector<Finding> refuse_repairs(const Candidates& candidates);

}  // namespace clshim_impl::guard
