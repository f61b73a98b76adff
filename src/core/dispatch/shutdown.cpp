// Current loaders refuse every call once their own destructor has run. A library that links the loader is destroyed
// before it, but one that holds clshim may be destroyed after it. Its last calls then go straight to the drivers.
#include "core/dispatch/state.hpp"

namespace clshim_core::dispatch {
namespace {

void use_table(const Platform& platform, Capabilities& capabilities) {
  fallback::Driver& driver = capabilities.driver;
  for (const Function& function : kFunctions) {
    const bool is_of_library =
        get(driver.native, function.id) == get(platform.config.implementation.exports, function.id);
    if (is_of_library && function.slot < platform.table_length && platform.table[function.slot] != nullptr) {
      set(driver.native, function.id, platform.table[function.slot]);
    }
  }
  if (driver.has(Fn::clEnqueueBarrierWithWaitList))
    driver.uncapped_barrier = driver.native.clEnqueueBarrierWithWaitList;
}

}  // namespace

void State::bypass_library_if_shut_down() const {
  cl_uint count = 0;
  if (!may_outlive_library || config->implementation.exports.clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS) return;
  for (const Platform* platform : platforms) {
    use_table(*platform, *platform->without_devices);
    if (const Devices* devices = platform->devices) {
      for (const auto& capabilities : devices->classes) use_table(*platform, *capabilities);
    }
  }
}

}  // namespace clshim_core::dispatch
