#include "core/dispatch.hpp"

#include "core/fallback/fallbacks.hpp"
#include "core/loading.hpp"

namespace clshim_impl::core {
namespace {

// ---- After the library has shut down ----
// Current loaders refuse every call once their own destructor has run. A library that links the loader is destroyed
// before it, but one that holds clshim may be destroyed after it. Its last calls then go straight to the drivers.

std::atomic<bool> may_be_exiting{false};

bool may_library_have_shut_down() {
  if (!may_be_exiting.load(std::memory_order_relaxed)) return false;
  if constexpr (os::kFamily == os::Family::windows) return os::is_process_ending();
  return true;
}

// Where we can count on being told of the exit in time, calls need no gate until then.
void watch_for_exit() {
  const auto close_slots = [] {
    may_be_exiting = true;
    improve_routes();
  };
  if (loaded().source.was_loaded_by_others || !os::call_before_libraries_end(close_slots)) may_be_exiting = true;
}

void replace_exports_by_table(const Platform& platform, RouteTable& routes) {
  for (const Function& function : kFunctions) {
    void* const native = get(routes.native, function.id);
    const bool is_export = native != nullptr && native == get(platform.source.exports, function.id);
    if (is_export && function.slot < platform.table_length && platform.table[function.slot] != nullptr) {
      set(routes.native, function.id, platform.table[function.slot]);
    }
  }
  if (routes.has(Fn::clEnqueueBarrierWithWaitList))
    routes.uncapped_barrier = routes.native.clEnqueueBarrierWithWaitList;
}

// A library that still answers is never bypassed, since it may be a tracer.
void bypass_library_if_shut_down() {
  cl_uint count = 0;
  if (!may_library_have_shut_down() || loaded().source.exports.clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS)
    return;
  for (const Owned<Platform>& platform : loaded().platforms) {
    replace_exports_by_table(*platform, platform->platform_routes);
    if (const Devices* devices = platform->devices) {
      for (const Owned<RouteTable>& routes : devices->tables) replace_exports_by_table(*platform, *routes);
    }
  }
}

// ---- The gate ----

// How the calls on one platform's handles are served, as far as that is the same for all its devices.
struct Shortcut {
  void* const* dispatch_table;
  const RouteTable* routes;  // null if the devices differ
  const Shortcut* next = nullptr;
  clshim_symbols natives = {};  // null for a function that some device lacks
  clshim_symbols plain = {};    // also null for one that has a fallback
};
std::atomic<const Shortcut*> shortcuts{nullptr};

void* loader_function(Fn id);

Route route_by_handle(Fn id, Handle handle, cl_device_id device) {
  if (!is_installed() || loaded().platforms.is_empty()) {
    return refusal(handle.is_null() ? handle.error : error_if_missing(id));
  }
  const RouteTable* const routes = find_route_table(id, handle, device);
  return routes != nullptr ? routes->route(id) : refusal(handle.error);
}

// Null where the handle's dispatch table does not tell its platform.
const Shortcut* shortcut_for(Handle handle) {
  if (handle.pointer == nullptr || handle.type == HandleType::platform) return nullptr;
  const Shortcut* one = shortcuts.load(std::memory_order_acquire);
  while (one != nullptr && one->dispatch_table != dispatch_table(handle.pointer)) one = one->next;
  return one;
}

Route find_route(Fn id, Handle handle, cl_device_id device) {
  bypass_library_if_shut_down();
  const Shortcut* const shortcut = shortcut_for(handle);
  if (shortcut != nullptr && shortcut->routes != nullptr) return shortcut->routes->route(id);
  // A call that a loader answers itself comes here only if its slot has changed since the call went through it.
  if (is_installed() && loader_function(id) == nullptr) return route_by_handle(id, handle, device);
  if (void* early = hooks() != nullptr ? hooks()->route_while_loading(id, handle) : nullptr) return early;
  // Where loading is unfinished and cannot begin again, the call goes on to the library as if that were linked.
  void* const of_library = is_loading_unfinished() ? function_of_latest_library(id) : nullptr;
  if ((of_library == nullptr || handle.pointer == nullptr) && load()) return get(symbols(), id);
  return of_library != nullptr ? of_library : refusal(handle.is_null() ? handle.error : error_if_missing(id));
}

// That of each function's first argument, if that is a handle.
constexpr HandleType kHandleTypes[] = {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) type_of_first(Pointer<Fn::name>()),
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};

CLSHIM_NOT_INLINED Route find_route(Fn id, void* first, cl_device_id device) {
  return find_route(id, handle_of(kHandleTypes[index_of(id)], first), device);
}

// Every system passes all pointers alike. So functions that differ only in what theirs point to share one `decide`.
template <class Value>
using Plain = std::conditional_t<std::is_pointer_v<Value> && !std::is_same_v<Value, cl_int*>, void*, Value>;

template <class Value>
Plain<Value> plain(Value value) {
  return (Plain<Value>)value;  // NOLINT(google-readability-casting): it may drop const, or point to a function
}

template <class Result, bool NamesDevice, class... Rest>
CLSHIM_NOT_INLINED Result decide(void* handle, Rest... rest, Fn id) {
  void* device = nullptr;
  if constexpr (NamesDevice) device = std::get<0>(std::tuple(rest...));
  const Route route = find_route(id, handle, static_cast<cl_device_id>(device));
  return Signature<Result(CL_API_CALL*)(void*, Rest...)>::follow(route, handle, rest...);
}

template <class Result, class First, class... Rest>
Result decide_for(Fn id, First first, Rest... rest) {
  constexpr bool kNamesDevice = std::is_same_v<std::tuple_element_t<0, std::tuple<Rest..., void*>>, cl_device_id>;
  return static_cast<Result>(decide<Plain<Result>, kNamesDevice, Plain<Rest>...>(first, plain(rest)..., id));
}

template <Fn F, class FunctionPointer>
struct Gate;
template <Fn F, class Result, class... Args>
struct Gate<F, Result(CL_API_CALL*)(Args...)> {
  // A native call ends in a jump from here.
  CLSHIM_INLINES_ITS_CALLS static Result CL_API_CALL call(Args... args) {
    if (const Shortcut* shortcut = may_library_have_shut_down() ? nullptr : shortcut_for(handle_in<F>(args...))) {
      const clshim_symbols& functions = needs_no_adapter<F>(args...) ? shortcut->natives : shortcut->plain;
      if (const Pointer<F> native = functions.*Entry<F>::kMember) return native(args...);
    }
    if constexpr (type_of_first(Pointer<F>()) != HandleType::none && F != Fn::clGetDeviceIDs) {
      return decide_for<Result>(F, args...);
    } else {
      return decide_by_arguments(args...);
    }
  }

  CLSHIM_NOT_INLINED static Result decide_by_arguments(Args... args) {
    const Route route = find_route(F, handle_in<F>(args...), nullptr);
    if constexpr (F == Fn::clGetPlatformIDs || F == Fn::clGetDeviceIDs) {
      if (cl_uint* count = last_of(args...); count != nullptr && route.function == nullptr) *count = 0;
    }
    return Signature<Pointer<F>>::follow(route, args...);
  }
};

// ---- Calls that a loader answers itself ----
// These are the calls that a program can make before it has any handle.

cl_int CL_API_CALL get_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  const auto total = static_cast<cl_uint>(loaded().platforms.size());
  if (total > 0 && (ids != nullptr ? room == 0 : count == nullptr)) return CL_INVALID_VALUE;
  for (cl_uint i = 0; ids != nullptr && i < std::min(room, total); ++i) ids[i] = loaded().platforms[i]->found.id;
  if (count != nullptr) *count = total;
  return total > 0 ? CL_SUCCESS : error_if_missing(Fn::clGetPlatformIDs);
}

// The specification leaves a null platform to the implementation, and programs count on getting the default one.
cl_int CL_API_CALL get_platform_info(cl_platform_id id, cl_platform_info name, size_t room, void* value, size_t* size) {
  const Platform* const platform = find_platform(id);
  if (platform == nullptr) return CL_INVALID_PLATFORM;
  bypass_library_if_shut_down();
  return platform->platform_routes.call<Fn::clGetPlatformInfo>(platform->found.id, name, room, value, size);
}

cl_int CL_API_CALL get_device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* ids,
                                  cl_uint* count) {
  if (count != nullptr) *count = 0;  // some drivers leave it unwritten when they have no device
  Platform* const platform = find_platform(id);
  if (platform == nullptr) {
    if (loaded().platforms.is_empty()) return id == nullptr ? CL_INVALID_PLATFORM : CL_INVALID_OPERATION;
    const auto of_library = loaded().source.exports.clGetDeviceIDs;
    return of_library != nullptr ? of_library(id, type, room, ids, count) : CL_INVALID_PLATFORM;
  }
  bypass_library_if_shut_down();
  const Devices* const devices = list_devices(*platform);
  if (devices != nullptr && devices->is_given_up) return CL_DEVICE_NOT_FOUND;
  return platform->platform_routes.call<Fn::clGetDeviceIDs>(platform->found.id, type, room, ids, count);
}

cl_context CL_API_CALL context_from_type(const cl_context_properties* properties, cl_device_type type,
                                         void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                                         void* user_data, cl_int* errcode) {
  constexpr Fn kId = Fn::clCreateContextFromType;
  bypass_library_if_shut_down();
  const Route route = route_by_handle(kId, handle_of(properties), nullptr);
  return Signature<Pointer<kId>>::follow(route, properties, type, notify, user_data, errcode);
}

cl_int CL_API_CALL unload_compiler() { return CL_SUCCESS; }  // it is only a hint

// The library's own function would stop working when the library shuts down.
void* address_to_keep(Fn id) {
  void* const slot = get(symbols(), id);
  return loaded().may_outlive_library && slot == get(loaded().source.exports, id) ? gate(id) : slot;
}

// Like other loaders, we answer a lookup of these names ourselves. Our slot checks that the driver has the function.
std::optional<Fn> extension_with_slot(std::string_view name) {
  const std::optional<Fn> id = find_function(name);
  return id && !function_of(*id).is_core() ? id : std::nullopt;
}

// KHR functions that became core, for drivers that answer only to the new name.
void* promoted_function(const RouteTable& routes, std::string_view name) {
  if (!ends_with(name, "KHR")) return nullptr;
  name.remove_suffix(3);
  for (const Fn id :
       {Fn::clCreateProgramWithIL, Fn::clCreateCommandQueueWithProperties, Fn::clGetKernelSuggestedLocalWorkSize}) {
    if (name == function_of(id).name() && routes.has(id)) return address_to_keep(id);
  }
  return nullptr;
}

void* CL_API_CALL look_up_for_platform(cl_platform_id id, const char* name) {
  const Platform* const platform = find_platform(id);
  if (name == nullptr || platform == nullptr) return nullptr;
  const RouteTable& routes = platform->platform_routes;
  if (const std::optional<Fn> function = extension_with_slot(name)) {
    const Support support = find_route_table(*function, handle_of(platform->found.id))->support(*function);
    if (support.level != CLSHIM_SUPPORT_UNAVAILABLE) return address_to_keep(*function);
    if (platform->table != nullptr) return routes.own_lookup != nullptr ? routes.own_lookup(name) : nullptr;
  }
  const Lookup of_library = loaded().source.exports.clGetExtensionFunctionAddress;
  if (of_library != nullptr && std::string_view(name) == kLoaderInfo) return of_library(name);
  bypass_library_if_shut_down();
  void* const address = routes.call<Fn::clGetExtensionFunctionAddressForPlatform>(platform->found.id, name);
  return address != nullptr ? address : promoted_function(routes, name);
}

void* CL_API_CALL look_up(const char* name) {
  if (name == nullptr) return nullptr;
  if (const std::optional<Fn> function = extension_with_slot(name)) return address_to_keep(*function);
  if (const Lookup of_library = loaded().source.exports.clGetExtensionFunctionAddress) {
    if (void* address = of_library(name)) return address;
  }
  for (const Owned<Platform>& platform : loaded().platforms) {
    const bool has_its_suffix = !platform->icd_suffix.is_empty() && ends_with(name, platform->icd_suffix);
    if (!has_its_suffix && loaded().platforms.size() > 1) continue;
    if (void* address = look_up_for_platform(platform->found.id, name)) return address;
  }
  return nullptr;
}

// Null for any other call.
void* loader_function(Fn id) {
  switch (id) {
    case Fn::clGetPlatformIDs:
      return reinterpret_cast<void*>(&get_platform_ids);
    case Fn::clGetPlatformInfo:
      return reinterpret_cast<void*>(&get_platform_info);
    case Fn::clGetDeviceIDs:
      return reinterpret_cast<void*>(&get_device_ids);
    case Fn::clCreateContextFromType:
      return reinterpret_cast<void*>(&context_from_type);
    case Fn::clUnloadCompiler:
      return reinterpret_cast<void*>(&unload_compiler);
    case Fn::clGetExtensionFunctionAddress:
      return reinterpret_cast<void*>(&look_up);
    case Fn::clGetExtensionFunctionAddressForPlatform:
      return reinterpret_cast<void*>(&look_up_for_platform);
    default:
      return nullptr;
  }
}

// ---- Choosing routes ----

os::Lock publishing;
bool is_published = false;

bool is_known_to_be_empty(const Owned<Platform>& platform) {
  const Devices* const devices = platform->devices;
  return devices != nullptr && devices->all.is_empty();
}

// Whether the library's own function does all that ours would.
bool can_use_export(Fn id) {
  void* const exported = get(loaded().source.exports, id);
  if (exported == nullptr || may_be_exiting || loaded().platforms.is_empty()) return false;
  if (id == Fn::clGetPlatformIDs) return !loaded().source.lists_a_platform_twice;
  const auto is_plain = [&](const Owned<Platform>& platform) {
    return platform->platform_routes.is_plainly_native(id);
  };
  if (id == Fn::clGetPlatformInfo) return std::all_of(loaded().platforms.begin(), loaded().platforms.end(), is_plain);
  if (id == Fn::clUnloadCompiler) return true;
  return loader_function(id) == nullptr &&
         is_native_everywhere(id, [&](const Platform& /*platform*/, void* native) { return native == exported; });
}

void update_slots() {
  for (const Function& function : kFunctions) {
    void* const route = best_route(function.id);
    CLSHIM_ASSERT(null_if_ours(function.id, route) != nullptr);
    update(symbols(), function.id, hooks() != nullptr ? hooks()->wrap(function.id, route) : route);
  }
}

}  // namespace

#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) {&Gate<Fn::name, Pointer<Fn::name>>::call},
Slots slots = {CLSHIM_ENTRY_POINTS(CLSHIM_ROW)};
#undef CLSHIM_ROW

void* gate(Fn id) { return address_of<Gate>(id); }

void* best_route(Fn id) {
  if (can_use_export(id)) return get(loaded().source.exports, id);
  void* const own = loader_function(id);
  return own != nullptr ? own : gate(id);
}

void publish_routes() {
  const os::Locked locked(publishing);
  is_published = true;
  if (loaded().may_outlive_library) watch_for_exit();
  update_slots();
}

void improve_routes() {
  const os::Locked locked(publishing);
  if (is_published) update_slots();
}

void add_shortcut(const Platform& platform) {
  const List<Owned<Platform>>& all = loaded().platforms;
  const auto has_its_table = [&](const Owned<Platform>& other) { return other->table == platform.table; };
  const bool is_told_apart = loaded().can_read_handles && std::count_if(all.begin(), all.end(), has_its_table) == 1;
  const Devices& devices = *platform.devices;
  if (devices.all.is_empty() || !is_told_apart) return;
  const RouteTable& first = *devices.tables[0];
  Shortcut* const shortcut = make<Shortcut>(platform.table, devices.tables.size() == 1 ? &first : nullptr).release();
  if (shortcut == nullptr) return;
  for (const Function& function : kFunctions) {
    void* const native = get(first.native, function.id);
    const auto has_it = [&](const Owned<RouteTable>& routes) { return get(routes->native, function.id) == native; };
    const auto is_plain = [&](const Owned<RouteTable>& routes) { return routes->is_plainly_native(function.id); };
    if (!std::all_of(devices.tables.begin(), devices.tables.end(), has_it)) continue;
    set(shortcut->natives, function.id, native);
    if (std::all_of(devices.tables.begin(), devices.tables.end(), is_plain)) set(shortcut->plain, function.id, native);
  }
  while (!shortcuts.compare_exchange_weak(shortcut->next, shortcut)) {
  }
}

bool is_native_everywhere(Fn id, FunctionRef<bool(const Platform& platform, void* native)> fits) {
  const List<Owned<Platform>>& platforms = loaded().platforms;
  if (std::all_of(platforms.begin(), platforms.end(), is_known_to_be_empty)) return false;
  for (const Owned<Platform>& platform : platforms) {
    // A platform without devices has no handles but its own.
    if (is_known_to_be_empty(platform) && !takes_platform(id)) continue;
    const auto is_native_in = [&](const RouteTable& routes) {
      return routes.is_plainly_native(id) && fits(*platform, get(routes.native, id));
    };
    if (const Devices* devices = platform->devices) {
      for (const Owned<RouteTable>& routes : devices->tables) {
        if (!is_native_in(*routes)) return false;
      }
    } else if (platform->platform_routes.fallbacks[index_of(id)].depends_on_device ||
               !is_native_in(platform->platform_routes)) {
      return false;  // the gate then lists the devices
    }
  }
  return true;
}

bool takes_platform(Fn id) {
  return kHandleTypes[index_of(id)] == HandleType::platform || id == Fn::clCreateContext ||
         id == Fn::clCreateContextFromType || id == Fn::clGetGLContextInfoKHR;
}

// ---- Whose handle it is ----

namespace {

// The functions with which to ask about a handle: those of `functions`, or else those of its own dispatch table.
struct Queries {
  template <Fn F>
  Pointer<F> get() const {
    if (functions != nullptr) return clshim_impl::get<F>(*functions);
    return reinterpret_cast<Pointer<F>>(dispatch_table(handle.pointer)[function_of(F).slot]);
  }

  template <class Answer, Fn F, class Object>
  Answer ask(cl_uint name) const {
    return query_value<Answer>(get<F>(), static_cast<Object>(handle.pointer), name);
  }

  const clshim_symbols* functions;
  Handle handle;
};

cl_context context_behind(const Queries& cl) {
  switch (cl.handle.type) {
    case HandleType::context:
      return static_cast<cl_context>(cl.handle.pointer);
    case HandleType::memory:
      return cl.ask<cl_context, Fn::clGetMemObjectInfo, cl_mem>(CL_MEM_CONTEXT);
    case HandleType::sampler:
      return cl.ask<cl_context, Fn::clGetSamplerInfo, cl_sampler>(CL_SAMPLER_CONTEXT);
    case HandleType::program:
      return cl.ask<cl_context, Fn::clGetProgramInfo, cl_program>(CL_PROGRAM_CONTEXT);
    case HandleType::kernel:
      return cl.ask<cl_context, Fn::clGetKernelInfo, cl_kernel>(CL_KERNEL_CONTEXT);
    case HandleType::event:
      return cl.ask<cl_context, Fn::clGetEventInfo, cl_event>(CL_EVENT_CONTEXT);
    default:
      return nullptr;
  }
}

// Null for an object that belongs to a whole context.
cl_device_id single_device_behind(const Queries& cl) {
  if (cl.handle.type == HandleType::device) return static_cast<cl_device_id>(cl.handle.pointer);
  if (cl.handle.type != HandleType::queue) return nullptr;
  return cl.ask<cl_device_id, Fn::clGetCommandQueueInfo, cl_command_queue>(CL_QUEUE_DEVICE);
}

List<cl_device_id> devices_behind(const Queries& cl) {
  List<cl_device_id> devices;
  if (cl_device_id device = single_device_behind(cl)) {
    devices.add(device);
  } else if (cl_context context = context_behind(cl)) {
    const auto get_info = cl.get<Fn::clGetContextInfo>();
    const std::size_t count = query_size(get_info, context, CL_CONTEXT_DEVICES) / sizeof(void*);
    if (count > 0 && devices.add_zeros(count)) {
      get_info(context, CL_CONTEXT_DEVICES, count * sizeof(void*), devices.begin(), nullptr);
    }
  }
  return devices;
}

// A sub-device is served like its root device. Null for a device that is neither.
const RouteTable* table_of_device(const Platform& platform, const Devices& devices, cl_device_id device) {
  constexpr cl_device_info kParentDeviceExt = 0x4054;
  constexpr int kMostParents = 16;
  const cl_device_info parent = platform.version >= 120 ? cl_device_info{CL_DEVICE_PARENT_DEVICE} : kParentDeviceExt;
  for (int depth = 0; device != nullptr && depth < kMostParents; ++depth) {
    for (const Device& root : devices.all) {
      if (root.id == device) return root.routes;
    }
    device = query_value<cl_device_id>(platform.platform_routes.native.clGetDeviceInfo, device, parent);
  }
  return nullptr;
}

// Where a call concerns several devices, it is served as on the oldest of those that can serve it.
const RouteTable* more_fitting(Fn function, const RouteTable* one, const RouteTable* other) {
  if (one == nullptr || other == nullptr) return one != nullptr ? one : other;
  const auto rank = [&](const RouteTable* routes) {
    return std::pair(routes->support(function).level == CLSHIM_SUPPORT_UNAVAILABLE, routes->version);
  };
  return rank(other) < rank(one) ? other : one;
}

const RouteTable* choose_among_tables(const Platform& platform, Fn function, Handle handle, cl_device_id named) {
  const Devices& devices = *platform.devices;
  const List<cl_device_id> concerned = devices_behind({&platform.platform_routes.native, handle});
  const bool is_narrowed = named != nullptr && concerned.contains(named);
  const RouteTable* fitting = nullptr;
  for (cl_device_id device : concerned) {
    if (is_narrowed && device != named) continue;
    fitting = more_fitting(function, fitting, table_of_device(platform, devices, device));
  }
  if (fitting != nullptr) return fitting;
  for (const Owned<RouteTable>& any : devices.tables) fitting = more_fitting(function, fitting, any.get());
  return fitting;
}

constexpr bool concerns_no_device(Fn function) {
  return function == Fn::clGetPlatformInfo || function == Fn::clUnloadPlatformCompiler ||
         function == Fn::clGetExtensionFunctionAddressForPlatform;
}

}  // namespace

Platform* find_platform(cl_platform_id id) {
  for (const Owned<Platform>& platform : loaded().platforms) {
    if (platform->found.id == id) return platform.get();
  }
  return id == nullptr ? loaded().default_platform : nullptr;
}

Platform* find_owner(Handle handle) {
  const Loaded& all = loaded();
  if (handle.is_null() || all.platforms.is_empty()) return nullptr;
  if (handle.pointer == nullptr || handle.type == HandleType::platform) {
    return find_platform(static_cast<cl_platform_id>(handle.pointer));
  }
  if (all.platforms.size() == 1) return all.platforms[0].get();

  // The handle's dispatch table tells its platform, unless several have that table. Otherwise the driver is asked.
  Platform* with_that_table = nullptr;
  int matches = 0;
  for (const Owned<Platform>& platform : all.platforms) {
    if (!all.can_read_handles || platform->table != dispatch_table(handle.pointer)) continue;
    with_that_table = platform.get();
    ++matches;
  }
  if (matches == 1) return with_that_table;

  Queries cl{all.source.is_direct() ? nullptr : &all.source.exports, handle};
  if (with_that_table != nullptr) cl.functions = &with_that_table->platform_routes.native;
  const List<cl_device_id> devices = devices_behind(cl);
  if (devices.is_empty() || devices[0] == nullptr) return nullptr;
  auto* const id = query_value<cl_platform_id>(cl.get<Fn::clGetDeviceInfo>(), devices[0], CL_DEVICE_PLATFORM);
  return id != nullptr ? find_platform(id) : nullptr;
}

const RouteTable* find_route_table(Fn function, Handle handle, cl_device_id device) {
  Platform* const platform = find_owner(handle);
  if (platform == nullptr) return nullptr;
  // If another thread is listing the devices, only clCreateContextFromType waits for it. Any other call may come from a
  // thread of the driver, for which that listing is waiting.
  const Devices* const devices = concerns_no_device(function)
                                     ? platform->devices.load()
                                     : list_devices(*platform, function == Fn::clCreateContextFromType);
  if (devices == nullptr) return &platform->platform_routes;
  if (devices->tables.size() == 1) return devices->tables[0].get();
  return choose_among_tables(*platform, function, handle, device);
}

}  // namespace clshim_impl::core
