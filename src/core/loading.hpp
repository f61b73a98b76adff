// Loading happens at the first call. What it has installed never goes away.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl::core {

struct Loaded {
  Source source;
  List<Owned<Platform>> platforms;
  std::atomic<bool> may_look_for_empty_platforms{false};  // as sorting the platforms does
  bool is_disabled = false;
  bool is_in_shared_object = os::is_in_shared_object();  // asked early, since that takes the dynamic linker's lock
  Text why_no_platform;                                  // a clause for the status, or empty

  // `install` works these out.
  Platform* default_platform = nullptr;
  bool can_read_handles = false;     // every handle starts with a pointer to its dispatch table
  bool may_outlive_library = false;  // this code may run after the library has shut down
};

enum class Phase { waiting, loading, ready, failed };
Phase phase();

// Loads unless that has been done. False for a call from inside loading, and if memory runs out; a later call then
// tries again.
bool load();

bool is_installed();
// Only once something is installed.
Loaded& loaded();

bool are_all_devices_listed();

// ---- The steps of loading, which libclshim's hook takes too ----

// Freezes the options. The next call of load() does the work.
void begin_loading();

// Whether the platforms are in the order of their numbers of devices, as in ocl-icd.
bool is_sorted_by_devices(const Source& source);

// Threads may load side by side. This keeps the result of the first, and returns false for the others.
bool install(Owned<Loaded> result);

// Publishes the routes, and ends loading.
void start_serving_calls();

// ---- Turns ----
// Threads take turns at loading, and at listing a platform's devices.
//
// A driver may leave such work by an exception, which passes through the core without running any of its code. So every
// wait has an end, and a thread notices at its next call that it has left a turn unfinished.

class Turn {
 public:
  // Whether this thread is in the middle of the work, so that the present call comes from inside it.
  bool is_under_way() const { return is_under_way_; }

  // Returns false if another thread still has `lock` after `patience`. The turn is under way all the same.
  // Until it ends, the thread cannot be cancelled.
  bool begin(os::Lock& lock, std::chrono::milliseconds patience);
  void end();

 private:
  bool is_under_way_ = false;
  os::Lock* held_ = nullptr;
  int earlier_cancellation_ = 0;
};

// Those of this thread.
Turn& loading_turn();
Turn& listing_turn();

// Runs `work`, which calls a driver during a turn.
void enter_driver(Work work);

// ---- The status ----
// Whether OpenCL is available, as a code and as one sentence.

struct Status {
  clshim_status code = CLSHIM_STATUS_LOADING;
  Text sentence = {};
};

// These load, and list the devices of every platform.
clshim_status status_code();
const char* status_sentence();

// Where the log takes warnings, it gets the status as soon as that can be told without starting a driver.
void log_status_if_known();

// `cause` is a clause such as "the driver X has no devices". If it is empty, a general one stands in.
Status status_from_counts(Origin origin, std::size_t platforms, std::size_t usable_devices, std::string_view cause);

const char* sentence_if_disabled();

}  // namespace clshim_impl::core

namespace clshim_impl {

// ---- Hooks ----
// Where libclshim attaches to the core. A program that links only the core or the kit has no hooks.

struct Inventory;

namespace core {

struct Platform;
struct Status;

struct Hooks {
  // Where functions come from. It takes the place of load_library in loading.cpp.
  void (*load)();

  // Around a step into a driver. It runs `work`, which lists the platform's devices.
  void (*list_devices)(Platform& platform, Work work);

  // Around routes. `wrap` returns what a slot leads to in place of `route`.
  // `route_while_loading` may take a call that would otherwise wait for loading. It returns null if it does not.
  void* (*wrap)(Fn id, void* route);
  void* (*route_while_loading)(Fn id, Handle handle);

  // libclshim knows more settings, causes and devices, so it gives its own answers to these public functions.
  cl_int (*check_option)(const char* name, const char* value, Text& fault);  // clshim_set_option
  Status (*find_status)();                                                   // clshim_get_status
  cl_device_id (*unwrap_device)(cl_device_id device);                        // clshim_query_support
  const Inventory* (*inventory)();                                           // the kit's choice of devices
};

// Null unless libclshim is in the link.
const Hooks* hooks();

// Null if `address` is clshim's own definition of the function. Taking that for a library's would call in a circle.
void* null_if_ours(Fn id, void* address);

}  // namespace core
}  // namespace clshim_impl

// The linker decides which definition of each there is: see linking.cpp.
extern "C" const clshim_impl::core::Hooks* clshimHooks();
extern "C" void* clshimDefinition(clshim_impl::Fn id);
