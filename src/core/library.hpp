// Opening the system's OpenCL library, or asking the application's resolver. Neither asks a platform for its devices.
#pragma once

#include "core/base/function_ref.hpp"
#include "core/functions.hpp"
#include "core/os/os.hpp"
#include "core/settings.hpp"

namespace clshim_impl {

enum class Origin { none, library, resolver, drivers, count };

namespace core {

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
  bool follows_ocl_icd = false;    // its variables set the order of platforms, and the default one
  bool shuts_down_at_exit = true;  // as far as we know, it refuses all calls once its own destructor has run

  // For direct drivers: the driver's own function, given what its table has for it. Null if there is none.
  void* (*drivers_own_function)(const FoundPlatform& platform, Fn id, void* entry) = nullptr;
};

// The first of these libraries that has a platform is used.
struct Search {
  List<const char*> names = {};
  bool is_explicit = false;  // a setting names the library
  bool lets_preloaded_come_first = true;
  bool has_opaque_handles = os::kFamily != os::Family::unix_like && os::kFamily != os::Family::windows;
};

// Null if the library has none of that name.
void* function_in_library(void* library, const char* name);

// The first preloaded library that defines an OpenCL function, as simulators and tracers do, or empty.
Text preloaded_opencl();

// Whether the user or the system asks for a layer.
bool has_layers();

// A packed table, which ends with an empty name.
const char* default_library_names(os::Family family);

enum class LibraryStep { load, list_platforms };
enum class Outcome { not_opened, lacks_function, no_platform, ok };

// Follows the search. The resolver's name is "".
struct SearchObserver {
  // Runs `work`, which enters the library and its drivers. False if that was cut short.
  FunctionRef<bool(LibraryStep step, const char* name, Work work)> take_step;
  // `detail` is the system's message, or the function that is lacking.
  FunctionRef<void(const char* name, const char* file, Outcome outcome, const char* detail)> on_outcome;
};

// These fill `source`, which is too large to be returned on a small stack.
void open_library(Source& source, Search search, const SearchObserver& observer);
void open_resolver(Source& source, Resolver resolver, const SearchObserver& observer);

// Names for clGetExtensionFunctionAddress. With the first, a loader says what it is. With the second, the drop-in gives
// another libclshim its functions without their wrappers, so that no call is logged or filtered twice.
inline constexpr char kLoaderInfo[] = "clGetICDLoaderInfoOCLICD";
inline constexpr char kUnwrappedResolver[] = "clshimUntracedResolver";

}  // namespace core
}  // namespace clshim_impl
