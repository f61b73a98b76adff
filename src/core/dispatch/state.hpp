// Everything that was loaded. It never goes away, and after it is installed only its routes get cheaper.
#pragma once

#include <algorithm>
#include <new>

#include "core/dispatch/handle.hpp"
#include "core/dispatch/platform.hpp"
#include "core/fallback/leftovers.hpp"

namespace clshim_core::dispatch {

// An implementation with its platforms. Several threads may each prepare one; only one is installed.
struct Prepared {
  Config config;
  std::vector<std::unique_ptr<Platform>> platforms;
};

// Asks each platform about itself, but not for its devices.
void prepare_platforms(Prepared& prepared, Observer& observer);

// Whether the platforms go by their numbers of devices, as in ocl-icd.
bool is_sorted_by_devices(const library::Implementation& opened);

struct State {
  const Config* config = nullptr;
  std::vector<Platform*> platforms;
  Platform* default_platform = nullptr;
  std::atomic<bool> has_uncounted_platforms{
      false};                        // whose devices the library has counted, to sort them, and we have not
  bool may_outlive_library = false;  // every call then passes the search, which sees to that
  fallback::Leftovers leftovers;

  os::Lock routing;           // for changes to `routed` and to the keys
  clshim_symbols routed{};    // each function's route: native, gated or refused
  clshim_symbols searches{};  // where the gate goes on to if no key fits the handle

  // Lets the gate tell a handle's platform by its dispatch table. There is one for each platform, or none unless every
  // handle may be read.
  struct Key {
    void* const* table;
    std::atomic<const clshim_symbols*> targets;
  };
  Key* keys = nullptr;
  Key* keys_end = nullptr;

  std::vector<Finding> findings;    // of loading
  Observer* observer = nullptr;     // of all steps and findings after that
  void (*on_examined)() = nullptr;  // is called when routes may have changed

  // Null stands for the default platform.
  Platform* platform_of(cl_platform_id id) const;

  void bypass_library_if_shut_down() const;

  // Null where that cannot be told.
  Platform* owner(Handle handle) const;

  // Null for a handle that is null or that belongs to no platform. `device` narrows down a context or a program.
  const Capabilities* capabilities_of(Fn function, Handle handle, cl_device_id device = nullptr) const;
};

// The state is kept as bytes, so that it has neither constructor nor destructor and a call reaches it without a
// pointer.
#ifdef __ELF__
[[gnu::visibility("hidden")]]
#endif
alignas(State) extern std::byte state_storage[sizeof(State)];

// Only once it is installed.
inline State& state() { return *std::launder(reinterpret_cast<State*>(state_storage)); }

// Decides every function's route. It calls no driver.
void install(std::unique_ptr<Prepared> prepared, Observer& observer);

// Those of loading, and those of every platform, which it examines. Nothing where one cannot be examined now.
std::optional<std::vector<Finding>> all_findings();

inline bool is_all_examined() {
  const auto is_examined = [](const Platform* platform) { return platform->devices != nullptr; };
  return std::all_of(state().platforms.begin(), state().platforms.end(), is_examined);
}

}  // namespace clshim_core::dispatch
