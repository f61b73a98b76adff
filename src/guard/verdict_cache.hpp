// Remembers how trials ended.
#pragma once

#include <chrono>

#include "base/cache_file.hpp"
#include "base/report.hpp"
#include "os/processes.hpp"

namespace clshim_core::guard {

// What a verdict holds for.
struct Circumstances {
  std::string boot;
  std::string files;  // the identities of the libraries that were tried
  std::chrono::milliseconds deadline;
  std::int64_t now;  // seconds since 1970
};

class VerdictCache {
 public:
  // A hang is more often the machine's fault than the driver's.
  static constexpr std::int64_t kTimeoutLifeSeconds = 600;

  VerdictCache();

  // With no circumstances given, an expired verdict will do.
  std::optional<os::Child> find(const std::string& job, const Circumstances* circumstances) const;
  void store(const std::string& job, const Circumstances& circumstances, const os::Child& child) const;
  void clear() const { folder_.clear(); }

 private:
  CacheFolder folder_;
  std::string environment_;
};

}  // namespace clshim_core::guard
