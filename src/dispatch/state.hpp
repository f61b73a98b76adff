// Everything that was loaded. It is built once and never goes away.
#pragma once

#include <atomic>
#include <new>

#include "base/call.hpp"
#include "dispatch/handle.hpp"
#include "dispatch/platform.hpp"

namespace clshim_core::dispatch {

struct State {
  discovery::Implementation implementation;
  discovery::OwnCode own{};
  Version max_version = kAnyVersion;
  clshim_symbols other_loader{};  // what a driver's references to cl* names bind to, if anything
  std::vector<Platform> platforms;

  clshim_symbols routed{};    // native, gated or refused
  clshim_symbols common{};    // where a route leads that is the same for every platform
  clshim_symbols searches{};  // where a gate goes without a key

  // The dispatch tables that identify a class of devices by themselves.
  struct Key {
    void* const* table;
    const Capabilities* capabilities;
  };
  std::vector<Key> keys;  // empty unless every handle may be read

  // Kept for the layers above.
  std::vector<Injection> injections;
  std::array<std::atomic<std::uint64_t>, kFunctionCount> call_counts{};
  void (*log_call)(const Call& call) = nullptr;
  Report report;
  std::string summary;
  clshim_status status = CLSHIM_STATUS_FAILED;
  unsigned long process = os::process_id();

  const Platform* platform_of(cl_platform_id id) const;

  // Null for a handle that is null or that belongs to no platform. `device` narrows down a context or a program.
  const Capabilities* capabilities_of(Handle handle, cl_device_id device = nullptr) const;
};

// The one global. As bytes it has neither constructor nor destructor, and a call reaches it without a pointer.
alignas(State) extern std::byte state_storage[sizeof(State)];

// Only once install() has begun.
inline State& state() { return *std::launder(reinterpret_cast<State*>(state_storage)); }

// Examines the platforms and decides every function's route. Call it once in a process.
void install(discovery::Implementation implementation, const discovery::OwnCode& own, Version max_version,
             Observer& observer);

// The origin and the platforms, with their functions.
Report describe();

}  // namespace clshim_core::dispatch
