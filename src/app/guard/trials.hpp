// Loading libraries and drivers in other processes, to see whether those survive.
#pragma once

#include "app/guard/marks.hpp"
#include "app/guard/protocol.hpp"
#include "app/guard/settings.hpp"
#include "app/guard/trial_cache.hpp"

namespace clshim_impl::guard {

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
struct Errand {
  std::string instructions;
  os::Child child;  // set by the trial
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
  // If there are `errands`, there is one for each set.
  std::vector<Outcome> run(const std::vector<Candidates>& sets, const std::vector<Subject>& drivers = {},
                           Errand* errands = nullptr) const;

 private:
  struct Trial;

  void prepare(Trial& trial, const std::string& helper, const std::vector<Subject>& drivers) const;
  void answer(std::vector<Trial>& trials, const std::string& helper) const;
  std::vector<os::Child> run_helpers(const std::string& helper, const std::vector<os::Task>& tasks,
                                     const std::vector<std::string>& variables, bool may_excuse) const;
  void excuse_failures(std::vector<os::Child>& children, const std::string& helper) const;
  Outcome outcome_of(const Trial& trial, const std::string& helper) const;

  Purpose purpose_;
  const GuardSettings& settings_;
  os::CallOff call_off_;
  Observer& observer_;
  Marks* marks_;
  Plan plan_;
};

}  // namespace clshim_impl::guard
