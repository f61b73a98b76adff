// Remembers how trials ended.
#pragma once

#include <chrono>

#include "base/cache_file.hpp"
#include "os/processes.hpp"

namespace clshim_core::guard {

// What a verdict is about.
struct Question {
  std::string key;                 // the helper, its job and the variables that it was given
  std::vector<std::string> files;  // all that the job's names could open
};

class VerdictCache {
 public:
  // A failure may have been the machine's rather than the driver's, in a way that we cannot see.
  static constexpr std::int64_t kFailureLifeSeconds = 600;

  // Verdicts that were reached at `revoked` or earlier do not count. Times are seconds since 1970.
  VerdictCache(std::chrono::milliseconds deadline, std::int64_t revoked);

  // Fills in `child` if a verdict holds.
  bool find(const Question& question, std::int64_t now, os::Child& child) const;

  // Keeps nothing that passing trouble may have caused, and says whether it kept this.
  bool store(const Question& question, const os::Child& child, std::int64_t now) const;

  // The latest transcript for a job, whichever helper sent it and however old it is.
  std::string last_seen(const std::string& job) const;
  void store_seen(const std::string& job, const std::string& transcript) const;

  // The file to hold while the trials behind `keys` run, or empty.
  std::string lock_for(const std::string& keys) const;

  void clear() const { folder_.clear(); }

 private:
  std::string full_key(const std::string& key) const;

  CacheFolder folder_;
  std::string environment_;
  std::string bundle_;
  std::chrono::milliseconds deadline_;
  std::int64_t revoked_;
};

}  // namespace clshim_core::guard
