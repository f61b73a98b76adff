#pragma once

#include <deque>

#include "app/drivers/candidates.hpp"
#include "core/loading.hpp"

namespace clshim_impl::drivers {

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

}  // namespace clshim_impl::drivers
