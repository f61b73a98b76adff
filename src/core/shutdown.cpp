// Current loaders refuse every call once their own destructor has run. A library that links the loader is destroyed
// before it, but one that holds clshim may be destroyed after it. Its last calls then go straight to the drivers.
#include "core/loading.hpp"

namespace clshim_impl::core {
namespace {

void replace_exports_by_table(const Platform& platform, Driver& driver) {
  for (const Function& function : kFunctions) {
    const bool is_export =
        driver.has(function.id) && get(driver.native, function.id) == get(platform.source.exports, function.id);
    if (is_export && function.slot < platform.table_length && platform.table[function.slot] != nullptr) {
      set(driver.native, function.id, platform.table[function.slot]);
    }
  }
  if (driver.has(Fn::clEnqueueBarrierWithWaitList))
    driver.uncapped_barrier = driver.native.clEnqueueBarrierWithWaitList;
}

}  // namespace

void bypass_library_if_shut_down() {
  cl_uint count = 0;
  if (!loaded().may_outlive_library || loaded().source.exports.clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS)
    return;
  for (const Owned<Platform>& platform : loaded().platforms) {
    replace_exports_by_table(*platform, platform->without_devices);
    if (const Devices* devices = platform->devices) {
      for (const Owned<Driver>& driver : devices->drivers) replace_exports_by_table(*platform, *driver);
    }
  }
}

}  // namespace clshim_impl::core
