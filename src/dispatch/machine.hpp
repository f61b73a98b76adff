// Everything that was loaded. It is built once and never changes or goes away.
#pragma once

#include "dispatch/platform.hpp"
#include "dispatch/subject.hpp"

namespace clshim::dispatch {

struct Machine {
  discovery::Source source;
  std::vector<Platform> platforms;
  clshim_symbols routed = kRefusals;     // native, gated or refused
  clshim_symbols published = kRefusals;  // the same behind the call log and fault injection, where those are on

  // The dispatch tables that identify a profile by themselves.
  struct Key {
    void* const* table;
    const Profile* profile;
  };
  std::vector<Key> keys;  // empty unless every handle may be read

  const Platform* platform_of(cl_platform_id id) const;

  // Null for a handle that is null or that belongs to no platform. `device` narrows down a context or a program.
  const Profile* profile_of(const Subject& subject, cl_device_id device = nullptr) const;
};

// The machine that the gates consult; set by install().
extern const Machine* machine;

// Examines the platforms of `source` and decides every function's route. Call it once in a process.
Machine& install(discovery::Source source, const discovery::OwnCode& own, Version max_version);

// Its source and platforms, with a finding for each platform added to `findings`.
Report describe(const Machine& loaded, std::vector<Finding> findings);
void add_functions(const Machine& loaded, Report& report);

}  // namespace clshim::dispatch
