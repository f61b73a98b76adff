// The crash memory's notes. One whose owner has died is the record of a death.
#pragma once

#include <cstdint>

#include "base/finding.hpp"

namespace clshim_core::guard {

// How a step came to be watched.
enum class Suspicion {
  none,
  shared,  // the program had died in the library, which loads every driver
  own,     // it had died in this very driver
  count
};

struct Death {
  std::string note;  // the file
  Subject subject;   // names no library to open if the death was somewhere behind the system's library
  std::string program;
  std::int64_t time;  // seconds since 1970
  Step step;
  Suspicion suspicion;
  bool is_ours;
  bool is_doubtful;  // another driver is blamed for the same earlier death

  // Until the driver's next try. Zero if the death only makes starts careful.
  std::int64_t seconds_left_out() const;
};

// Empty where there is no cache.
std::string notes_folder();
inline constexpr char kNoteSuffix[] = ".note1";

// A note holds while `libraries` stay as they are.
std::string note_text(const std::string& program, Step step, const Subject& subject, Suspicion suspicion,
                      const std::vector<std::string>& libraries);

// Those of every program. Clears away the notes that no longer count.
std::vector<Death> read_deaths();
void forget_deaths();

Finding finding_of(const Death& death, Verdict verdict);

}  // namespace clshim_core::guard
