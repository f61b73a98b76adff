// Loading libraries and drivers in other processes, to see whether those survive.
#pragma once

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
  guard,      // runs a kernel
  recovery,   // makes a context, and lingers for the driver's own threads
  diagnosis,  // like the guard, but it is never answered from the cache, and reports excused failures too
};

class Trials {
 public:
  Trials(Purpose purpose, const GuardSettings& settings, os::CallOff call_off, Observer& observer);

  // Trials that passed at that time or earlier are run again. It is in milliseconds since 1970.
  void distrust_passes_until(std::int64_t time) { cache_.distrust_passes_until(time); }

  // One outcome for each set of candidates, all tried side by side. A trial of libraries also depends on `drivers`.
  // If there are `errands`, there is one for each set.
  std::vector<Outcome> run(const std::vector<Candidates>& sets, const std::vector<Subject>& drivers = {},
                           Errand* errands = nullptr) const;

 private:
  struct Trial;

  void prepare(Trial& trial, const std::string& helper, const std::vector<Subject>& drivers) const;
  void answer(std::vector<Trial>& trials, const std::string& helper) const;
  void excuse_failures(std::vector<os::Child>& children, const std::string& helper) const;
  Outcome outcome_of(const Trial& trial, const std::string& helper) const;

  Purpose purpose_;
  const GuardSettings& settings_;
  os::CallOff call_off_;
  Observer& observer_;
  TrialCache cache_;
};

}  // namespace clshim_impl::guard
