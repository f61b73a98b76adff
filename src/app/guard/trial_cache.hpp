// Remembers how trials ended.
#pragma once

#include <chrono>

#include "app/guard/settings.hpp"
#include "app/os/processes.hpp"
#include "kit/cache/cache_file.hpp"

namespace clshim_impl::guard {

// What a trial is about.
struct Question {
  std::string key;                 // who runs it, its job and the variables that it was given
  std::vector<std::string> files;  // all that the job's names could open
  bool decides_repair = false;     // a failure then holds until the machine restarts
};

struct Answer {
  bool holds = false;
  os::Child child;
  unsigned hangs_in_a_row = 0;  // of earlier trials, where only their age speaks against them
};

// Times are in milliseconds since 1970.
class TrialCache {
 public:
  // A failure may have been the machine's rather than the driver's, in a way that we cannot see.
  static constexpr std::int64_t kFailureLifeMs = 600'000;

  explicit TrialCache(const GuardSettings& settings);

  // Trials that passed at that time or earlier are run again.
  void distrust_passes_until(std::int64_t time) { passes_distrusted_until_ = time; }

  Answer find(const Question& question, std::int64_t now) const;

  // A failure that the driver did not cause, such as a full disk, is not kept. Says whether this answer was.
  bool store(const Question& question, const Answer& answer, std::int64_t now) const;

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

}  // namespace clshim_impl::guard
