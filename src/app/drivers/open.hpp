// Opening a library or drivers, and serving calls with them.
#pragma once

#include <deque>

#include "app/drivers/candidates.hpp"

namespace clshim_impl::drivers {

// ---- Direct drivers ----
// Drivers opened directly, as cl_khr_icd describes. Whatever ocl-icd or the Khronos loader accepts is accepted.

struct DirectPlatform {
  core::FoundPlatform found;
  Subject subject;
};

// Held while a library or a driver lists its platforms: some drivers race if two threads start them.
extern os::Lock platform_listing;

std::vector<DirectPlatform> open_directly(const std::vector<Subject>& drivers, Observer& observer);

// Replaces whatever `source` held.
void use_directly(const std::vector<DirectPlatform>& platforms, core::Source& source);

// Where clshim is the loader itself, the two lookups of extension functions have more to do. For any other function,
// and over a library, this returns `route`.
void* as_loader_itself(Fn id, void* route);

// ---- Opening ----

// What libclshim knows of a platform, beyond what the core does.
struct PlatformNotes {
  cl_platform_id id = nullptr;
  Subject subject;
  std::atomic<const Finding*> exception{nullptr};  // which its driver threw while it listed devices
  std::atomic<bool> is_listed{false};
};
using Notes = std::deque<PlatformNotes>;

// Follows the core's search for a library, with its steps and outcomes as findings. If that gives no platform, it opens
// the drivers, and puts their platforms in the order that the system's loader would give them.
class Opening : public core::LoadingSteps {
 public:
  virtual ~Opening() = default;

  // `of_sorting` is told when devices are counted for that order. All three references are kept.
  core::Search search_among(const Candidates& candidates, VersionSettings versions, Observer& observer,
                            Observer& of_sorting);

  bool take_step(core::LoadingStep step, const char* name, Work work) override;
  void on_outcome(const char* name, const char* file, core::LibraryOutcome outcome, const char* detail) override;
  void once_opened(core::Loaded& result) override;

  // Call it once the core has installed the result. `observer` follows the listing of devices from now on.
  void keep(Observer& observer) noexcept;

  std::unique_ptr<Notes> notes = std::make_unique<Notes>();

 private:
  Subject library_named(const char* name, const char* file) const;
  void add_notes(const core::Platform& platform, Subject subject);
  void put_in_order(core::Loaded& result);

  const Candidates* candidates_ = nullptr;
  VersionSettings versions_;
  Observer* observer_ = nullptr;
  Observer* of_sorting_ = nullptr;
  std::optional<std::vector<DirectPlatform>> direct_;
};

// ---- Once it is installed ----

Observer& installed_observer();

const Subject& subject_of(const core::Platform& platform);

// The core's hook around the listing of devices.
void list_devices_observed(core::Platform& platform, Work work);

// Reports whether a platform whose devices are listed has any, and a version that cannot be read.
void report_on_devices(const core::Platform& platform, Observer& observer);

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
