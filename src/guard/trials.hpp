// Loading libraries and drivers in helper processes.
#pragma once

#include "base/settings.hpp"
#include "guard/protocol.hpp"
#include "guard/verdict_cache.hpp"

namespace clshim_core::guard {

struct Outcome {
  Report report;
  std::optional<Finding> fault;         // it crashed, exited or hung, or the trial was given up
  std::optional<Finding> helper_fault;  // it was never tried
};

class Trials {
 public:
  static constexpr std::int64_t kAfresh = INT64_MAX;

  // Verdicts that were reached at `revoked`, in seconds since 1970, or earlier do not count.
  Trials(const Settings& settings, std::int64_t revoked, os::CallOff call_off, Observer& observer)
      : settings_(settings),
        call_off_(call_off),
        is_afresh_(revoked == kAfresh),
        observer_(observer),
        cache_(settings.guard_timeout, revoked) {}

  // One outcome for each set of candidates, all tried side by side. A trial of libraries also depends on `drivers`.
  std::vector<Outcome> run(const std::vector<Candidates>& sets, const std::vector<Subject>& drivers = {}) const;

  // From the cache alone, expired or not.
  Report recall(const Candidates& set) const;

 private:
  std::vector<std::string> find_helpers() const;
  std::vector<Outcome> run_in(const std::string& helper, const std::vector<Candidates>& sets,
                              const std::vector<Subject>& drivers) const;
  void judge(const Candidates& set, const std::string& helper, const os::Child& child, Outcome& outcome) const;

  const Settings& settings_;
  os::CallOff call_off_;
  bool is_afresh_;
  Observer& observer_;
  VerdictCache cache_;
};

}  // namespace clshim_core::guard
