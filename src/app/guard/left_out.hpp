// The record of each driver that recovery leaves out of a program.
#pragma once

#include <chrono>

#include "app/drivers/candidates.hpp"
#include "app/guard/program.hpp"

namespace clshim_impl::guard {

// How long a record holds at most, even if nothing changes.
using Lifetime = std::chrono::minutes;
inline constexpr Lifetime kUntilChanged{0};
inline constexpr Lifetime kOneDay = std::chrono::hours(24);

struct LeftOut {
  std::string file;  // of the record
  Program program;
  Subject subject;
  Step step = Step::none;
  std::string fault;        // what it did, such as `crashed (SIGSEGV) at the step "load"`
  bool was_caught = false;  // in the program itself, and not in a trial
  bool is_current = false;  // it has not expired, and the driver's files and the system's kernel are as they were
  Lifetime lifetime = kUntilChanged;

  Finding as_finding(Verdict verdict) const;
};

// A platform behind the system's library is a driver whose own library is not known.
inline bool is_known_driver(const Subject& subject) {
  return subject.kind == Subject::Kind::driver && !subject.library.empty();
}

// The records of this program.
class LeftOutRecords {
 public:
  // `prefix` is that of the program's files, and `candidates` is all that it could load.
  LeftOutRecords(const Program& program, const std::string& prefix, const Candidates& candidates)
      : program_(program), prefix_(prefix), candidates_(candidates) {}

  // It removes those that are damaged.
  std::vector<LeftOut> read(const std::vector<std::string>& files_of_program) const;

  // The result's `is_current` is false if it could not be written.
  LeftOut store_trial_fault(const Finding& fault) const;

  // For an os::CrashWitness. The text ends where the name of the signal goes.
  struct Draft {
    std::string file;
    std::string text;
  };
  Draft draft_crash(const Subject& subject, Step step, Lifetime lifetime) const;

 private:
  std::string heading(const Subject& subject, Step step, Lifetime lifetime) const;
  std::string stamps_behind(const Subject& subject) const;
  std::string file_for(const Subject& subject, const std::string& evidence) const;
  std::optional<LeftOut> read_unfinished(const std::string& file) const;

  Program program_;
  std::string prefix_;
  Candidates candidates_;
};

// Those of every program on this host that still hold.
std::vector<LeftOut> all_left_out(const std::string& recovery_folder);

}  // namespace clshim_impl::guard
