#include "core/dispatch/routes.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/assert.hpp"
#include "core/dispatch/thunks.hpp"

namespace clshim_core::dispatch {
namespace {

// A platform argument may be anything, so it is looked up and never dereferenced.
template <class R, class First, class... Rest>
constexpr bool names_platform(R(CL_API_CALL* /*unused*/)(First, Rest...)) {
  return std::is_same_v<First, cl_platform_id> || std::is_same_v<First, const cl_context_properties*>;
}
constexpr bool names_platform(Pointer<Fn::clUnloadCompiler> /*unused*/) { return false; }

constexpr bool kNamesPlatform[] = {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) names_platform(Pointer<Fn::name>()),
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};

// What the platforms have in common for one function.
struct Consensus {
  void* first = nullptr;
  bool all_native = true;
  bool all_same = true;
  bool all_in_table = true;

  void add(const Capabilities& capabilities, Fn id, bool may_have_handles) {
    void* const native = get(capabilities.driver.native, id);
    if (first == nullptr && capabilities.driver.has(id)) first = native;
    if (capabilities.driver.has(id) && native != first) all_same = false;
    if (!may_have_handles) return;
    all_native = all_native && capabilities.is_plainly_native(id);
    all_in_table = all_in_table && capabilities.is_in_table[index_of(id)];
  }
};

void* choose_route(const State& loaded, Fn id, bool all_empty) {
  if (loaded.platforms.empty()) return refusal(id);
  if (loaded.may_outlive_library) return search(id);
  Consensus consensus;
  for (const Platform* platform : loaded.platforms) {
    const bool may_have_handles = !platform->is_empty || all_empty || kNamesPlatform[index_of(id)];
    if (const Devices* devices = platform->devices) {
      for (const auto& capabilities : devices->classes) consensus.add(*capabilities, id, may_have_handles);
      continue;
    }
    consensus.add(*platform->without_devices, id, may_have_handles);
    // The devices are not known yet. The gate examines them, so it takes the call that would start them anyway, and any
    // call for which an old device would need a fallback.
    if (may_have_handles && (id == Fn::clCreateContextFromType || fallback::depends_on_device(id))) return gate(id);
  }
  if (!consensus.all_native) return gate(id);
  void* const exported = get(loaded.config->implementation.exports, id);
  if (consensus.all_same && consensus.first == exported) return exported;
  const auto route_into_drivers = loaded.config->implementation.route_into_drivers;
  if (route_into_drivers == nullptr || kNamesPlatform[index_of(id)]) return gate(id);
  if (consensus.all_same) return route_into_drivers(id, consensus.first);
  return consensus.all_in_table ? route_into_drivers(id, nullptr) : gate(id);
}

const clshim_symbols* targets_of(const State& loaded, const Platform& platform) {
  const auto shares_table = [&](const Platform* other) { return other != &platform && other->table == platform.table; };
  const Devices* devices = platform.devices;
  const bool is_told_by_table = devices != nullptr && devices->classes.size() == 1 &&
                                std::none_of(loaded.platforms.begin(), loaded.platforms.end(), shares_table);
  return is_told_by_table ? &devices->classes[0]->targets : &loaded.searches;
}

}  // namespace

void choose_routes(State& loaded) {
  const std::lock_guard lock(loaded.routing);
  for (State::Key* key = loaded.keys; key != loaded.keys_end; ++key) {
    key->targets = targets_of(loaded, *loaded.platforms[static_cast<std::size_t>(key - loaded.keys)]);
  }
  const bool all_empty = std::all_of(loaded.platforms.begin(), loaded.platforms.end(),
                                     [](const Platform* platform) { return platform->is_empty.load(); });
  for (const Function& function : kFunctions) {
    void* const route = as_loader(loaded, function.id, choose_route(loaded, function.id, all_empty));
    CLSHIM_ASSERT(route != nullptr && loaded.config->own.unless_own(route) == route);
    update(loaded.routed, function.id, route);
  }
}

void after_examination(Observer& observer) {
  // The library has started all platforms to sort them, so asking does no harm. An empty one needs no gate.
  if (state().has_uncounted_platforms.exchange(false)) {
    for (Platform* platform : state().platforms) {
      if (platform->devices == nullptr) count_devices(*platform, observer);
    }
  }
  choose_routes(state());
  if (state().on_examined != nullptr) state().on_examined();
}

}  // namespace clshim_core::dispatch
