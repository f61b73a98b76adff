#include "dispatch/routes.hpp"

#include "dispatch/thunks.hpp"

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

void* choose_route(State& loaded, Fn id) {
  void* const first = get(loaded.platforms[0].device_classes[0].driver.native, id);
  bool all_native = true;
  bool all_same = true;
  bool all_in_table = true;
  for (const Platform& platform : loaded.platforms) {
    for (const Capabilities& capabilities : platform.device_classes) {
      const Route& route = capabilities.routes[index_of(id)];
      all_native = all_native && capabilities.driver.has(id) && route.fallback == nullptr;
      all_same = all_same && get(capabilities.driver.native, id) == first;
      all_in_table = all_in_table && route.is_in_table;
    }
  }
  if (!all_native) return gate(id);
  if (all_same && first == get(loaded.implementation.exports, id)) return first;
  if (kNamesPlatform[index_of(id)]) return gate(id);
  if (!all_same) return all_in_table ? through_handle(id) : gate(id);
  set(loaded.common, id, first);
  return to_common(id);
}

}  // namespace

void choose_routes(State& loaded) {
  for (const Function& function : kFunctions) set(loaded.routed, function.id, choose_route(loaded, function.id));
  add_loader_functions(loaded);
}

}  // namespace clshim_core::dispatch
