// The record of each driver that recovery leaves out of a program.
#pragma once

#include <chrono>

#include "app/drivers/candidates.hpp"
#include "app/guard/program.hpp"

namespace clshim_impl::guard {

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

}  // namespace clshim_impl::guard
