// A machine, a program and a history, all made from a seed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace test::parity {

// How a driver is made known to loaders.
enum class Standing { registered, unregistered, stale, only_in_variable, saved_on_windows, renamed, edited };

enum class Health {
  sound,
  empty,
  half_working,  // it makes no queue
  slow,          // it works, but misses the deadline of a trial
  crashing,
  hanging,
  crashing_with_variable,
  crashing_in_trials,
  crashing_in_program,
  hanging_in_program,
  clashing  // with a library that another script loads
};

enum class Moment { load, platforms, devices, context, build };

struct Driver {
  std::string name;
  bool is_gpu;
  Standing standing;
  Health health;
  Moment moment;  // of its fault
};

enum class Habit { none, forks, hands_on, lives_in_plugin };

struct Event {
  enum class Kind { start, interrupted_start, many_starts, other_script, variable_changes, drivers_are_mended };
  enum class Script { uses_all, errs, loads_library };

  Kind kind;
  Moment moment;  // of an interrupt
  Script script;  // the other one
};

struct Machine {
  explicit Machine(std::uint32_t seed);
  std::string in_words() const;

  std::vector<Driver> drivers;
  bool has_layer;
  bool has_helper;
  bool has_cache;
  bool sorts_platforms;
  std::string takes;  // first, gpu, second or all
  Habit habit;
  std::vector<Event> history;
};

// The function of a fake at which a moment comes.
const char* function_at(Moment moment);
std::string in_words(const Event& event);

}  // namespace test::parity
