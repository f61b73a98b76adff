// Opening a library or drivers, and serving calls with them.
#pragma once

#include <deque>

#include "app/drivers/candidates.hpp"
#include "core/loading.hpp"

namespace clshim_impl::drivers {

// ---- Opening ----

// What libclshim knows of a platform, beyond what the core does.
struct PlatformNotes {
  cl_platform_id id = nullptr;
  Subject subject;
  std::atomic<const Finding*> exception{nullptr};  // which its driver threw while it listed devices
  std::atomic<bool> is_listed{false};
};

// The result of one thread's attempt to load.
struct Opened {
  Opened();
  PlatformNotes& notes_on(const core::Platform& platform);

  // Runs `work`, which lists the platform's devices. After an exception from the driver, the platform has none.
  void take_listing_step(core::Platform& platform, Work work, Observer& observer);

  core::Owned<core::Loaded> loaded;  // until it is installed
  std::deque<PlatformNotes> notes;
};

// Opens a library, or else the drivers, and puts the platforms in the order that the system's loader would give them.
// `of_sorting` is told when devices are counted for that.
void open_candidates(Opened& opened, const Candidates& candidates, VersionSettings versions, Observer& observer,
                     Observer& of_sorting);

// Asks each platform of the source about itself.
void describe_platforms(Opened& opened, VersionSettings versions, Observer& observer);

// ---- A library ----
// The core's search for a library, with its steps and outcomes as findings.

// Held while a library or a driver lists its platforms: some drivers race if two threads start them.
extern os::Lock platform_listing;

void open_library(core::Source& source, const Candidates& candidates, Observer& observer);
void open_resolver(core::Source& source, core::Resolver resolver, Observer& observer);

// ---- Once it is installed ----
// What was opened, once it serves this process.

// Call it once. `observer` follows the listing of devices from now on.
void install(std::unique_ptr<Opened> opened, Observer& observer);
bool is_installed();
Observer& installed_observer();

const Subject& subject_of(const core::Platform& platform);

// The core's hook around the listing of devices.
void list_devices_observed(core::Platform& platform, Work work);

// Reports whether a platform whose devices are listed has any, and a version that cannot be read.
void report_on_devices(const core::Platform& platform, Observer& observer);

// ---- Direct drivers ----
// Drivers opened directly, as cl_khr_icd describes. Whatever ocl-icd or the Khronos loader accepts is accepted.

struct DirectPlatform {
  core::FoundPlatform found;
  Subject subject;
};

std::vector<DirectPlatform> open_directly(const std::vector<Subject>& drivers, Observer& observer);

// Replaces whatever `source` held.
void use_directly(const std::vector<DirectPlatform>& platforms, core::Source& source);

// Where clshim is the loader itself, the two lookups of extension functions have more to do. For any other function,
// and over a library, this returns `route`.
void* as_loader_itself(Fn id, void* route);

// ---- Layers ----
// Layers (cl_loader_layers), for where clshim is the loader itself.

struct Layer {
  Subject subject;
  void* init;
  bool takes_properties;
};

std::vector<Layer> open_layers(Observer& observer);

// Starts the layers on top of `functions`, which then leads to the last. False if none started. Call it only once.
bool stack_layers(const std::vector<Layer>& layers, clshim_symbols& functions, Observer& observer);

// ---- Routes ----

// Each function's route below all wrappers. These never lead back to a slot, so wrappers and layers may call them.
const clshim_symbols& routes();

// Sets the function's route, given the core's choice.
void update_route(Fn id, void* of_core);

}  // namespace clshim_impl::drivers
