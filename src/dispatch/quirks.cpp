#include "dispatch/quirks.hpp"

namespace clshim::dispatch {
namespace {

struct Quirk {
  Fn function;
  bool (*applies)(const Platform& platform, const fallback::Backend& backend);
  const char* description;
};

// Before version 7.0 it ends the process; since then it fails.
bool pocl_lacks_wait_for_events(const Platform& platform, const fallback::Backend& /*backend*/) {
  return platform.report.name == "Portable Computing Language";
}

// Drivers written for OpenCL 1.2 leave the old call null or unfinished, and the barrier means the same.
bool deprecated_wait_is_neglected(const Platform& /*platform*/, const fallback::Backend& backend) {
  return backend.version >= 120 && backend.uncapped_barrier != nullptr;
}

constexpr Quirk kQuirks[] = {
    {Fn::clEnqueueWaitForEvents, pocl_lacks_wait_for_events, "quirk: PoCL does not implement it"},
    {Fn::clEnqueueWaitForEvents, deprecated_wait_is_neglected, "quirk: drivers for OpenCL 1.2 and later neglect it"},
};

}  // namespace

const char* forbidding_quirk(Fn function, const Platform& platform, const fallback::Backend& backend) {
  for (const Quirk& quirk : kQuirks) {
    if (quirk.function == function && quirk.applies(platform, backend)) return quirk.description;
  }
  return nullptr;
}

}  // namespace clshim::dispatch
