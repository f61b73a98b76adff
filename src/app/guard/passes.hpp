// The places that a program has got through before, with the same files, system kernel and variables.
// A start that ends in one of those was probably interrupted, whatever a trial says of the driver.
#pragma once

#include "app/drivers/candidates.hpp"
#include "app/guard/marks.hpp"
#include "app/guard/program.hpp"
#include "core/base/lock.hpp"

namespace clshim_impl::guard {

class Passes {
 public:
  // `prefix` is that of the program's files, and `candidates` is what this start loads.
  void read(const Program& program, const std::string& prefix, const Candidates& candidates);

  // In an earlier start.
  bool had_passed(Place place) const;

  // Call it before the first `note`. The libraries that the host had not loaded are the drivers' files.
  void note_files(const std::vector<std::string>& libraries_of_host);

  // Any thread may call it. It writes only for a place that is new.
  void note(Place place);

 private:
  void remove_old_files() const;

  std::string prefix_;
  std::string file_;
  std::string bundle_;
  std::vector<Place> earlier_;

  os::Lock lock_;
  std::string text_;  // of the file, or empty if there is none that holds
};

}  // namespace clshim_impl::guard
