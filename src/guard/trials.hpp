// Loading libraries and drivers in helper processes.
#pragma once

#include "base/settings.hpp"
#include "guard/protocol.hpp"
#include "guard/verdict_cache.hpp"

namespace clshim_core::guard {

struct Outcome {
  Report report;
  std::optional<Finding> fault;         // it crashed, exited or hung
  std::optional<Finding> helper_fault;  // it was never tried
};

class Trials {
 public:
  enum class Cache { use, refresh };
  Trials(const Settings& settings, Cache cache, Observer& observer)
      : settings_(settings), use_cache_(cache == Cache::use), observer_(observer) {}

  // One outcome for each set of candidates, all tried side by side. A trial of libraries also depends on `drivers`.
  std::vector<Outcome> run(const std::vector<Candidates>& sets, const std::vector<Subject>& drivers = {}) const;

  // From the cache alone, expired or not.
  std::optional<Outcome> recall(const Candidates& set) const;

 private:
  Job job_for(Candidates set) const;
  std::string find_helper() const;
  Outcome judge(const Job& job, const os::Child& child) const;

  const Settings& settings_;
  bool use_cache_;
  Observer& observer_;
  VerdictCache cache_;
};

}  // namespace clshim_core::guard
