// Where libclshim attaches to the core. A program that links only the core or the kit has no hooks.
#pragma once

#include "core/base/function_ref.hpp"
#include "core/base/text.hpp"
#include "core/handle.hpp"

namespace clshim_impl {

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
void* unless_own(Fn id, void* address);

}  // namespace core
}  // namespace clshim_impl

// The linker decides which definition of each there is: see linking.cpp.
extern "C" const clshim_impl::core::Hooks* clshimHooks();
extern "C" void* clshimDefinition(clshim_impl::Fn id);
