// What is known of a library, its platforms and their devices.
#pragma once

#include "core/functions.hpp"
#include "core/os.hpp"
#include "core/settings.hpp"

namespace clshim_impl {

enum class Origin { none, library, resolver, drivers, count };

}  // namespace clshim_impl

namespace clshim_impl::core {

// ---- The library ----

using Lookup = Pointer<Fn::clGetExtensionFunctionAddress>;
using PlatformLookup = Pointer<Fn::clGetExtensionFunctionAddressForPlatform>;

struct FoundPlatform {
  cl_platform_id id;
  Pointer<Fn::clGetPlatformInfo> get_info;

  // For a driver that libclshim has opened directly.
  void* driver = nullptr;
  Lookup lookup = nullptr;
  PlatformLookup icd2_lookup = nullptr;
};

// Where the functions come from.
struct Source {
  // libclshim has opened the drivers itself, so there is no library.
  bool is_direct() const { return origin == Origin::drivers; }

  Origin origin = Origin::none;
  void* library = nullptr;
  Text file;                 // of the library
  clshim_symbols exports{};  // null where the library or the resolver lacks a function
  List<FoundPlatform> platforms;

  bool has_opaque_handles = false;  // they do not point to a dispatch table
  bool is_behind_layer = false;     // or a preloaded library. Either may wrap handles and supply functions.
  bool lists_a_platform_twice = false;
  bool follows_ocl_icd = false;  // its variables set the order of platforms, and the default one
  bool was_loaded_by_others = false;
  bool shuts_down_at_exit = true;  // as far as we know, it refuses all calls once its own destructor has run

  // For direct drivers: the driver's own function, given what its table has for it. Null if there is none.
  void* (*drivers_own_function)(const FoundPlatform& platform, Fn id, void* entry) = nullptr;
};

// ---- Route tables ----
// A route table says how each function is served. The devices of a platform that are alike share one.

struct RouteTable;
struct Platform;

// Where a call goes. It is two words, so that it is returned in registers.
struct Route {
  Route(void* address, const RouteTable* of_fallback = nullptr) : function(address), table(of_fallback) {}

  void* function;  // null if the call is refused
  union {
    const RouteTable* table;  // set if `function` is a fallback, which takes this as its first argument
    cl_int error;             // of a refusal
  };
};

inline Route refusal(cl_int error) {
  Route route(nullptr);
  route.error = error;
  return route;
}

// The error of a function that nothing can serve: the specification's own code where it has one.
cl_int error_if_missing(Fn id);

template <class FunctionPointer>
struct Signature;
template <class Result, class... Args>
struct Signature<Result(CL_API_CALL*)(Args...)> {
  using OfFallback = Result(const RouteTable&, Args...);

  CLSHIM_CALLS_PLAIN_POINTERS static Result follow(Route route, Args... args) {
    if (route.function == nullptr) return fail<Result>(route.error, args...);
    if (route.table != nullptr) return reinterpret_cast<OfFallback*>(route.function)(*route.table, args...);
    return reinterpret_cast<Result(CL_API_CALL*)(Args...)>(route.function)(args...);
  }
};

struct Fallback {
  explicit operator bool() const { return function != nullptr; }

  void* function = nullptr;        // its type is FallbackFor<F>
  const char* note = nullptr;      // how it differs from the native function
  clshim_support level = {};       // native for one that goes on to the driver's own function
  bool depends_on_device = false;  // whether a device that is older than its platform could get one
};

struct Support {
  clshim_support level;
  const char* note;  // how the fallback differs or why the function is missing, or ""
};

struct RouteTable {
  // `reported` is the version's text. `extensions` lists what the platform and the device offer.
  void find_functions(const Platform& platform, std::string_view reported, std::string_view extensions);

  bool has(Fn id) const { return get(native, id) != nullptr; }
  bool is_plainly_native(Fn id) const { return has(id) && !fallbacks[index_of(id)]; }
  bool is_like(const RouteTable& other) const;
  Support support(Fn id) const;
  Route route(Fn id) const;
  // How many names of that query function are answered if the driver refuses them.
  unsigned count_newer_queries(Fn id) const;

  // Makes the call as the application would have it made: by a fallback, by the native function, or with an error.
  template <Fn F, class... Args>
  auto call(Args... args) const {
    return Signature<Pointer<F>>::follow(route(F), args...);
  }

  Version version = kOldestVersion;           // the lowest of the platform's, the device's and max_version
  Version platform_version = kOldestVersion;  // the lower of the platform's and max_version
  Version reported_version = kAnyVersion;     // the device's own, whatever the settings and quirks say
  bool has_more_than_reported = false;
  bool has_image_from_buffer = false;
  bool maps_in_place = false;  // a mapping is the buffer's own memory
  clshim_symbols native{};     // null where the function must not be called
  Fallback fallbacks[kFunctionCount];
  const char* why_not_native[kFunctionCount] = {};
  List<cl_device_id> root_devices;  // all of the platform

  // Extension functions without a dispatch slot; null unless the device lists the extension.
  Pointer<Fn::clCreateCommandQueueWithProperties> create_queue_khr = nullptr;
  Pointer<Fn::clCreateProgramWithIL> create_program_with_il_khr = nullptr;
  Pointer<Fn::clGetKernelSuggestedLocalWorkSize> suggest_local_size_khr = nullptr;

  // Answers for this platform alone; null where only a lookup that spans several platforms exists.
  Pointer<Fn::clGetExtensionFunctionAddress> own_lookup = nullptr;

  // The driver's barrier, whatever max_version says. See enqueue_wait_for_events.
  Pointer<Fn::clEnqueueBarrierWithWaitList> uncapped_barrier = nullptr;
};

// ---- Platforms ----
// A platform is known in two stages. Loading asks it about itself. Its devices are listed only when a call needs them,
// because many drivers only really start then.

struct Device {
  cl_device_id id;
  const RouteTable* routes;
};

struct Devices {
  List<Device> all;
  List<Owned<RouteTable>> tables;  // at least one; devices that are alike share theirs
  bool is_given_up = false;        // the driver failed while it listed them, and is not asked again
};

struct Platform {
  const Source& source;
  FoundPlatform found;
  VersionSettings settings;

  Text name = {};
  Text reported_version = {};
  Text extensions = {};
  Text icd_suffix = {};
  Version version = kOldestVersion;               // of the functions that it is taken to have
  Version least_device_version = kOldestVersion;  // likewise, whatever the devices report
  Version may_have_up_to = 0;                     // further functions, which are called where no fallback serves
  void* const* table = nullptr;                   // its dispatch table, or null where handles are opaque
  std::size_t table_length = 0;                   // the slots that may be read

  RouteTable platform_routes = {};               // by the platform's version alone, until the devices are listed
  std::atomic<const Devices*> devices{nullptr};  // null until then
  os::Lock listing = {};
};

// Null without memory.
Owned<Platform> describe_platform(const Source& source, const FoundPlatform& found, VersionSettings settings);

// The version whose functions a device is taken to have.
Version version_of_device(const Platform& platform, std::string_view reported);

// Empty where a layer or opaque handles conceal it.
Text file_of_driver(const Platform& platform);

// Lists the platform's devices, unless that has been done. Null if it cannot be done now: this call comes from inside a
// driver's listing, or another thread is listing them.
const Devices* list_devices(Platform& platform, bool waits_for_other_thread = true);

// From now on the platform has no devices.
void give_up_on(Platform& platform);

// ---- Native functions ----
// Whether a platform really has a function. The library's export does not prove it: a loader for OpenCL 3.0 exports
// clCreateImage, and jumps to address 0 on a driver for 1.1.

// An extension's functions need only the extension, except for one that was added to its extension with OpenCL 1.2.
constexpr bool needs_its_version(const Function& function) {
  return function.is_core() || function.id == Fn::clCreateFromGLTexture;
}

inline bool is_too_new_for(const Platform& platform, const Function& function) {
  return needs_its_version(function) && function.since > platform.version;
}

// A dispatch table has no length field. This says how many of the `wanted` slots it seems to have: the first `certain`,
// and then those that can be read and hold either null or an address in some library.
std::size_t plausible_length(void* const* table, std::size_t certain, std::size_t wanted);

// ---- Quirks ----
// Known oddities of drivers.

// Why a function that the driver appears to have must not be called, or null. It needs the driver's version and its
// uncapped barrier.
const char* quirk_that_forbids(Fn function, const Platform& platform, const RouteTable& driver);

}  // namespace clshim_impl::core
