// Joins libclshim to the core.
#include "core/hooks.hpp"

#include "app/drivers/installed.hpp"
#include "app/filter/loaded_report.hpp"
#include "app/form.hpp"
#include "app/state.hpp"
#include "app/wrappers.hpp"
#include "kit/exceptions.hpp"

namespace clshim_impl::app {
namespace {

// Where our definitions are exported, a driver that is starting may call them with its own handles, from any thread.
// The reference loaders pass such a call on to the driver without waiting, and so must we.
void* function_of_starting_driver(Fn id, core::Handle handle) {
  if (kForm == Form::static_library || os::kFamily != os::Family::unix_like) return nullptr;
  if (core::phase() == core::Phase::waiting || handle.pointer == nullptr) return nullptr;
  return core::unless_own(id, dispatch_table(handle.pointer)[function_of(id).slot]);
}

const Inventory* filtered_inventory() {
  const choice::ArrangedReport* const arranged = core::load() ? choice::arranged_report() : nullptr;
  return arranged != nullptr ? &arranged->report : nullptr;
}

core::Status status_with_causes() try {
  const choice::ArrangedReport* const arranged = choice::arranged_report();
  if (arranged == nullptr) return {};
  const Conclusion conclusion = conclude(arranged->report);
  return {conclusion.status, core::Text({conclusion.summary})};
} catch (const std::bad_alloc&) {
  return {};
}

cl_device_id device_below_layers(cl_device_id device) try {
  if (state().layered == nullptr) return device;
  for (const choice::ShownDevice& shown : choice::shown_devices()) {
    if (shown.handle == device) return shown.device->handle;
  }
  return nullptr;
} catch (const std::exception&) {
  note_caught_exception();
  return nullptr;
}

constexpr core::Hooks kHooks = {&load,
                                &drivers::list_devices_observed,
                                &wrap_route,
                                &function_of_starting_driver,
                                &check_any_option,
                                &status_with_causes,
                                &device_below_layers,
                                &filtered_inventory};

}  // namespace
}  // namespace clshim_impl::app

const clshim_impl::core::Hooks* clshimHooks() { return &clshim_impl::app::kHooks; }

// The package files ask the linker for this symbol, which only this file has. core/linking.cpp says why.
extern "C" void clshimWithHooks() {}
