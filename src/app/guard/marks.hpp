// A mark is an empty file whose name says that a process is inside a driver, or is running recovery's trials.
// One that outlives its process makes the next start of the program look for evidence.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/lock.hpp"

namespace clshim_impl::guard {

// What the marks of other starts say. Times are in milliseconds since 1970.
struct Suspicion {
  std::vector<std::string> ended_in_driver;  // the marks of those that ended there
  std::vector<std::string> ended_in_trials;
  bool is_being_tried = false;    // by a start that is still running
  std::int64_t since = 0;         // the latest time at which a start entered the driver in which it ended
  std::int64_t trials_began = 0;  // in the latest start that ended in them
};

Suspicion read_marks(const std::vector<std::string>& files_of_program);

class Marks {
 public:
  // `prefix` is that of the program's files.
  explicit Marks(const std::string& prefix);

  // All threads and nested calls share one mark, which is there until the last of them has left.
  void enter_driver();
  void leave_driver();

  // Replaces the dead marks by a mark of trials. False if there can be none, as in a folder that is read-only.
  bool begin_trials(const Suspicion& suspicion);

  // With `keeps_suspicion`, the next start finds a dead mark again.
  void end_trials(bool keeps_suspicion);

 private:
  std::string new_name(const std::string& owner, const char* format, std::int64_t suspected_since = 0) const;
  bool place(const std::string& mark) const;
  void put_away(const std::string& mark) const;

  std::string prefix_;
  std::string owner_;
  std::string spare_;
  std::string trial_mark_;

  os::Lock lock_;
  int entered_ = 0;
  std::string driver_mark_;
};

}  // namespace clshim_impl::guard
