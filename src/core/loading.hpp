// Loading happens at the first call. What it has installed never goes away.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl {
struct Inventory;
}  // namespace clshim_impl

namespace clshim_impl::core {

// ---- What is loaded ----

struct Loaded {
  Source source;
  List<Owned<Platform>> platforms;
  std::atomic<bool> may_look_for_empty_platforms{false};  // sorting has started every driver, so asking is free, once
  bool is_disabled = false;
  Text why_no_platform;  // a clause for the status, or empty

  Platform* default_platform = nullptr;
  bool can_read_handles = false;     // every handle starts with a pointer to its dispatch table
  bool may_outlive_library = false;  // this code may run after the library has shut down
};

enum class Phase { waiting, loading, ready, failed };
Phase phase();

// Loads unless that has been done. False for a call from inside loading, and if memory runs out; a later call then
// tries again.
bool load();

// Whether this thread is inside the library while it loads, or has left it by an exception.
bool is_loading_unfinished();

bool is_installed();
// Only once something is installed.
Loaded& loaded();

bool are_all_devices_listed();

// ---- The steps of loading ----

// The functions come from the resolver, or else from the first of the libraries that has a platform.
struct Search {
  VersionSettings versions;
  Resolver resolver = {};
  List<Text> libraries = {};
  bool is_explicit = false;  // a setting names the library
  bool lets_preloaded_come_first = true;
};
Search search_for(const Settings& settings);

enum class LoadingStep { load, list_platforms, describe_platform };
enum class LibraryOutcome { not_opened, lacks_function, no_platform, ok };

// What happens around the core's own work, in this order. A library has the name that it is opened by, and the
// resolver has the name "".
class LoadingSteps {
 public:
  virtual Search plan(Settings settings) { return search_for(settings); }
  // Runs `work`, which enters the library and its drivers. False if that was cut short.
  virtual bool take_step(LoadingStep /*step*/, const char* /*name*/, Work work) {
    work();
    return true;
  }
  // `detail` is the system's message, or the function that is lacking.
  virtual void on_outcome(const char* /*name*/, const char* /*file*/, LibraryOutcome /*outcome*/,
                          const char* /*detail*/) {}
  // It may add drivers.
  virtual void once_opened(Loaded& /*result*/) {}
  // Threads may load side by side. Only the first to finish gets this call, and the others wait for it.
  virtual void once_installed() noexcept {}

 protected:
  ~LoadingSteps() = default;
};

// Reads the settings, opens what they lead to, installs that, and points the slots at it.
void load_with(LoadingSteps& steps);

// Its parts, for a trial, which serves no calls. The first gives null without memory.
Owned<Loaded> open(Search search, LoadingSteps& steps);
void add_platform(Loaded& result, const FoundPlatform& found, VersionSettings versions);
void install(Owned<Loaded> result);

// Whether the platforms are in the order of their numbers of devices, as in ocl-icd.
bool is_sorted_by_devices(const Source& source);

// ---- Libraries ----

// These fill `source`, which is too large to be returned on a small stack.
void open_library(Source& source, Search search, LoadingSteps& steps);
void open_resolver(Source& source, Resolver resolver, LoadingSteps& steps);

void* function_of_latest_library(Fn id);

// Null if the library has none of that name.
void* function_in_library(void* library, const char* name);

// The first preloaded library that defines an OpenCL function, as simulators and tracers do, or empty.
Text preloaded_opencl();

// Whether the user or the system asks for a layer.
bool has_layers();

// A packed table, which ends with an empty name.
const char* default_library_names(os::Family family);

List<Text> default_libraries();

// Names for clGetExtensionFunctionAddress. With the first, a loader says what it is. With the second, the drop-in gives
// another libclshim its functions without their wrappers, so that no call is logged or filtered twice.
inline constexpr char kLoaderInfo[] = "clGetICDLoaderInfoOCLICD";
inline constexpr char kUnwrappedResolver[] = "clshimUntracedResolver";

// ---- Turns ----

// Threads take turns at loading, and at listing a platform's devices. This is one thread's turn at one of those.
//
// Without libclshim, a driver's exception passes through the core without running any of its code. So every wait has
// an end. And a call that finds its own thread inside a driver may be the next one after an exception, which cannot be
// told from a call by that driver. It begins the work again. If the first attempt does return, that one counts.
class Turn {
 public:
  bool is_under_way() const { return is_under_way_; }
  bool is_inside_driver() const { return is_inside_driver_; }
  bool may_begin_again() const;

  // Returns false if another thread still has `lock` after `patience`. The turn is under way all the same.
  // Until it ends, the thread cannot be cancelled.
  bool begin(os::Lock& lock, std::chrono::milliseconds patience);
  void end();

  // Runs `work`, which calls a driver.
  void enter_driver(Work work);
  unsigned restarts() const { return restarts_; }

 private:
  bool is_under_way_ = false;
  bool is_inside_driver_ = false;
  unsigned restarts_ = 0;
  os::Lock* held_ = nullptr;
  int earlier_cancellation_ = 0;
};

// ---- The status ----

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

// ---- Hooks ----

// Where libclshim attaches to the core. A program that links only the core or the kit has none.
struct Hooks {
  const Setting* settings;  // further rows
  std::size_t setting_count;

  // It calls load_with, with its own steps.
  void (*load)();

  // It runs `work`, which lists the platform's devices.
  void (*list_devices)(Platform& platform, Work work);

  // `wrap` returns what a slot leads to in place of `route`.
  // `route_while_loading` may take a call that would otherwise wait for loading. It returns null if it does not.
  void* (*wrap)(Fn id, void* route);
  void* (*route_while_loading)(Fn id, Handle handle);

  // libclshim knows more causes and filters devices, so it gives its own answers to these.
  Status (*find_status)();                             // clshim_get_status
  cl_device_id (*unwrap_device)(cl_device_id device);  // clshim_query_support
  const Inventory* (*inventory)();                     // the kit's choice of devices
};

// Null unless libclshim is in the link.
const Hooks* hooks();

// Null if `address` is clshim's own definition of the function. Taking that for a library's would call in a circle.
void* null_if_ours(Fn id, void* address);

}  // namespace clshim_impl::core

// The linker decides which definition of each there is: see linking.cpp.
extern "C" const clshim_impl::core::Hooks* clshimHooks();
extern "C" void* clshimDefinition(clshim_impl::Fn id);
