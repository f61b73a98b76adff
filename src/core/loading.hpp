// Loading happens at the first call. What it has installed never goes away.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl::core {

struct Loaded {
  Source source;
  List<Owned<Platform>> platforms;
  std::atomic<bool> has_started_every_driver{false};  // as sorting the platforms does
  bool is_disabled = false;
  bool is_in_shared_object = os::is_in_shared_object();  // asked early, since that takes the dynamic linker's lock
  Text why_no_platform;                                  // a clause for the status, or empty

  // `install` works these out.
  Platform* default_platform = nullptr;
  bool can_read_handles = false;     // every handle starts with a pointer to its dispatch table
  bool may_outlive_library = false;  // see shutdown.cpp
};

enum class Phase { waiting, loading, ready, failed };
Phase phase();

// Loads unless that has been done. False for a call from inside loading, and if memory runs out; a later call then
// tries again.
bool load();

// Only once something is installed.
Loaded& loaded();

bool are_all_devices_listed();
void bypass_library_if_shut_down();

// ---- The steps of loading, which libclshim's hook takes too ----

// Freezes the options. The next call of load() does the work.
void begin_loading();

// Whether the platforms are in the order of their numbers of devices, as in ocl-icd.
bool is_sorted_by_devices(const Source& source);

// Threads may load side by side. This keeps the result of the first, and returns false for the others.
bool install(Owned<Loaded> result);

// Publishes the routes, and ends loading.
void start_serving_calls();

}  // namespace clshim_impl::core
