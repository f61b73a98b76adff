#include "dispatch/quirks.hpp"

namespace clshim_core::dispatch {
namespace {

struct Quirk {
  Fn function;
  bool (*applies)(const Platform& platform, const fallback::Driver& driver);
  Note note;
};

// Before version 7.0 it ends the process; since then it fails.
bool pocl_lacks_wait_for_events(const Platform& platform, const fallback::Driver& /*driver*/) {
  return platform.report.name == "Portable Computing Language";
}

// Drivers written for OpenCL 1.2 leave the old call null or unfinished, and the barrier means the same.
bool deprecated_wait_is_neglected(const Platform& /*platform*/, const fallback::Driver& driver) {
  return driver.version >= 120 && driver.uncapped_barrier != nullptr;
}

constexpr Quirk kQuirks[] = {
    {Fn::clEnqueueWaitForEvents, pocl_lacks_wait_for_events, Note::quirk_of_pocl},
    {Fn::clEnqueueWaitForEvents, deprecated_wait_is_neglected, Note::quirk_of_newer_drivers},
};

}  // namespace

Note forbidding_quirk(Fn function, const Platform& platform, const fallback::Driver& driver) {
  for (const Quirk& quirk : kQuirks) {
    if (quirk.function == function && quirk.applies(platform, driver)) return quirk.note;
  }
  return Note::none;
}

}  // namespace clshim_core::dispatch
