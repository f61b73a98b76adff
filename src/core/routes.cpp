#include "core/routes.hpp"

#include "core/base/assert.hpp"
#include "core/fallback/catalogue.hpp"
#include "core/gate.hpp"
#include "core/hooks.hpp"
#include "core/loading.hpp"

namespace clshim_impl::core {
namespace {

os::Lock publishing;
bool is_published = false;

template <class Result, class First, class... Rest>
constexpr bool starts_with_platform(Result(CL_API_CALL* /*unused*/)(First, Rest...)) {
  return std::is_same_v<First, cl_platform_id> || std::is_same_v<First, const cl_context_properties*>;
}
constexpr bool starts_with_platform(Pointer<Fn::clUnloadCompiler> /*unused*/) { return false; }

bool is_known_to_be_empty(const Owned<Platform>& platform) {
  const Devices* const devices = platform->devices;
  return devices != nullptr && devices->all.is_empty();
}

void update_slots() {
  for (const Function& function : kFunctions) {
    void* const route = best_route(function.id);
    CLSHIM_ASSERT(unless_own(function.id, route) != nullptr);
    update(symbols(), function.id, hooks() != nullptr ? hooks()->wrap(function.id, route) : route);
  }
}

}  // namespace

void publish_routes() {
  const os::Locked locked(publishing);
  is_published = true;
  update_slots();
}

void improve_routes() {
  const os::Locked locked(publishing);
  if (is_published) update_slots();
}

void* best_route(Fn id) {
  if (void* own = loader_function(id)) return own;
  void* const exported = get(loaded().source.exports, id);
  const auto is_the_export = [&](const Platform& /*platform*/, void* native) { return native == exported; };
  return is_native_everywhere(id, is_the_export) ? exported : gate(id);
}

bool is_native_everywhere(Fn id, FunctionRef<bool(const Platform& platform, void* native)> fits) {
  const List<Owned<Platform>>& platforms = loaded().platforms;
  if (std::all_of(platforms.begin(), platforms.end(), is_known_to_be_empty) || loaded().may_outlive_library)
    return false;
  for (const Owned<Platform>& platform : platforms) {
    // A platform without devices has no handles but its own.
    if (is_known_to_be_empty(platform) && !takes_platform(id)) continue;
    const auto is_native_in = [&](const Driver& driver) {
      return driver.is_plainly_native(id) && fits(*platform, get(driver.native, id));
    };
    if (const Devices* devices = platform->devices) {
      for (const Owned<Driver>& driver : devices->drivers) {
        if (!is_native_in(*driver)) return false;
      }
    } else {
      // The gate lists the devices. It takes the call that would start them anyway, and any call for which an old
      // device would need a fallback.
      const bool needs_devices = id == Fn::clCreateContextFromType || fallback_depends_on_device(id);
      if (needs_devices || !is_native_in(platform->without_devices)) return false;
    }
  }
  return true;
}

bool takes_platform(Fn id) {
  static constexpr bool kTakesPlatform[] = {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) starts_with_platform(Pointer<Fn::name>()),
      CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
  };
  return kTakesPlatform[index_of(id)];
}

}  // namespace clshim_impl::core
