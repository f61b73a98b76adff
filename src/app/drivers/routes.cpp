#include "app/drivers/open.hpp"
#include "core/dispatch.hpp"

namespace clshim_impl::drivers {
namespace {

using core::Handle;
using core::handle_in;
using core::loaded;

struct Shortcut {
  void* const* table;
  const Shortcut* next;
  clshim_symbols targets = {};  // the native function, or else the full gate
};

clshim_symbols current_routes;
clshim_symbols common_functions;
clshim_symbols full_gates;
std::atomic<const Shortcut*> shortcuts{nullptr};

template <Fn F, class FunctionPointer>
using FullGate = core::GateTemplate<&core::route_by_handle, F, FunctionPointer>;

// The next three end in a jump, and need no stack frame.

// For a function that is the same in all direct drivers.
template <Fn, class>
struct ToCommon;
template <Fn F, class R, class... A>
struct ToCommon<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const Handle handle = handle_in<F>(args...);
    if (handle.is_null()) return fail<R>(handle.error, args...);
    return (common_functions.*Entry<F>::kMember)(args...);
  }
};

// For a function that all direct drivers have in their tables.
template <Fn, class>
struct ThroughHandle;
template <Fn F, class R, class... A>
struct ThroughHandle<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const Handle handle = handle_in<F>(args...);
    if (handle.pointer == nullptr) return fail<R>(handle.error, args...);
    constexpr std::size_t kSlot = function_of(F).slot;
    return reinterpret_cast<Pointer<F>>(dispatch_table(handle.pointer)[kSlot])(args...);
  }
};

template <Fn, class>
struct QuickGate;
template <Fn F, class R, class... A>
struct QuickGate<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const Handle handle = handle_in<F>(args...);
    if (handle.pointer != nullptr && handle.type != core::HandleType::platform) {
      for (const Shortcut* one = shortcuts.load(std::memory_order_acquire); one != nullptr; one = one->next) {
        if (one->table == dispatch_table(handle.pointer)) return (one->targets.*Entry<F>::kMember)(args...);
      }
    }
    return (full_gates.*Entry<F>::kMember)(args...);
  }
};

// Null if the function needs a gate.
void* route_into_drivers(Fn id) {
  void* first = nullptr;
  bool is_common = true;
  const auto compare = [&](void* native) {
    if (first == nullptr) first = native;
    is_common = is_common && (native == nullptr || native == first);
  };
  bool is_in_tables = true;
  const auto note = [&](const core::Platform& platform, void* native) {
    const std::size_t slot = function_of(id).slot;
    is_in_tables = is_in_tables && slot < platform.table_length && platform.table[slot] == native;
    compare(native);
    return true;
  };
  if (!loaded().source.is_direct() || core::takes_platform(id) || !core::is_native_everywhere(id, note)) return nullptr;
  // A platform that is empty now may gain a device.
  for (const auto& platform : loaded().platforms) compare(get(platform->platform_routes.native, id));
  if (!is_common) return is_in_tables ? address_of<ThroughHandle>(id) : nullptr;
  update(common_functions, id, first);
  return address_of<ToCommon>(id);
}

}  // namespace

const clshim_symbols& routes() { return current_routes; }

void update_route(Fn id, void* of_core) {
  update(full_gates, id, address_of<FullGate>(id));
  void* route = of_core == core::gate(id) ? route_into_drivers(id) : as_loader_itself(id, of_core);
  update(current_routes, id, route != nullptr ? route : address_of<QuickGate>(id));
}

bool is_gated(Fn id, void* route) { return route == address_of<QuickGate>(id); }

void add_shortcut(const core::Platform& platform) {
  const auto shares_its_table = [&](const auto& other) {
    return other.get() != &platform && other->table == platform.table;
  };
  const auto& drivers = platform.devices.load()->tables;
  if (drivers.size() != 1 || !loaded().can_read_handles || loaded().may_outlive_library ||
      std::any_of(loaded().platforms.begin(), loaded().platforms.end(), shares_its_table)) {
    return;
  }
  auto* const shortcut = new Shortcut{platform.table, shortcuts};
  for (const Function& function : kFunctions) {
    const bool is_native = drivers[0]->is_plainly_native(function.id);
    set(shortcut->targets, function.id, get(is_native ? drivers[0]->native : full_gates, function.id));
  }
  while (!shortcuts.compare_exchange_weak(shortcut->next, shortcut)) {
  }
}

}  // namespace clshim_impl::drivers
