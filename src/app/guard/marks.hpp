// A mark is an empty file whose name says that a process is inside a driver, or is running trials that nobody asked
// for. One that outlives its process tells the next start of the program where that process ended.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/findings/finding.hpp"

namespace clshim_impl::guard {

// Where a start is.
struct Place {
  Step step = Step::none;
  std::uint64_t driver = 0;  // a checksum of its file's path, or 0 for all drivers or an unknown one

  bool operator==(const Place& other) const { return step == other.step && driver == other.driver; }
};

struct Mark {
  Place place;
  bool was_passed_before = false;  // an earlier start got through that place, with the same files and variables
  unsigned streak = 0;             // how many starts in a row have ended like this, if this one does
  std::int64_t placed_at = 0;      // in milliseconds since 1970
  std::string file = {};
};

class Marks {
 public:
  // Reads the marks of other starts. `prefix` is that of the program's files.
  explicit Marks(const std::string& prefix);

  const std::string& prefix() const { return prefix_; }
  // All of the program's files, as they were when the marks were read.
  const std::vector<std::string>& files() const { return files_; }

  const std::vector<Mark>& ended_in_drivers() const { return ended_in_drivers_; }
  // When the latest of those entered its driver, or 0.
  std::int64_t suspected_since() const;
  // The longest of their streaks.
  unsigned streak() const;
  bool has_any_ended() const { return !ended_in_drivers_.empty() || !ended_in_trials_.empty(); }
  void forget_ends_in_drivers() const;

  // Returns the mark's file, or an empty text if there can be none. Any thread may call these two.
  std::string enter_driver(const Mark& mark) const;
  void leave(const std::string& file) const;

  // Whether the folder takes a mark.
  bool can_be_kept() const;

  // A sandbox may end a program that starts a process, so a start may have to do without trials after one that ended in
  // its own. This is then false, and also if there can be no mark.
  bool begin_trials(bool decide_repair);
  void note_that_helpers_have_started();
  void end_trials();

  // Call it once this start wants no more trials.
  void end_screening() const;

 private:
  std::string name_for(const Mark& mark, const std::string& owner, const char* format) const;
  bool read_marks();
  bool place(const std::string& file) const;
  bool are_trials_put_off(bool decide_repair);

  std::string prefix_;
  std::string owner_;
  std::string idle_mark_;
  std::vector<std::string> files_;
  std::vector<Mark> ended_in_drivers_;
  std::vector<Mark> ended_in_trials_;

  bool has_wanted_trials_ = false;
  bool is_without_trials_ = false;
  Mark trial_mark_;
};

}  // namespace clshim_impl::guard
