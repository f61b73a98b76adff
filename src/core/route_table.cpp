// Which functions a device has, and how each of them is served.
#include "core/fallback/fallbacks.hpp"
#include "core/loading.hpp"

namespace clshim_impl::core {
namespace {

// ---- Native functions ----

struct NativeFunction {
  void* address;
  const char* why_missing;  // if the address is null
};

constexpr char kDriverLacksIt[] = "the driver lacks it";
constexpr char kLibraryLacksIt[] = "the library does not export it";

bool is_offered(const Function& function, std::string_view extensions) {
  return function.is_core() || has_token(extensions, function.extension()) ||
         (function.id == Fn::clGetKernelSubGroupInfoKHR && has_token(extensions, "cl_intel_subgroups"));
}

void* table_entry(const Platform& platform, Fn id) { return platform.table[function_of(id).slot]; }

// An ICD 2 driver may leave its table empty. If clGetPlatformInfo worked all the same, the library keeps a table of its
// own, with error stubs in the gaps.
bool can_ask_driver(const Platform& platform) {
  return platform.source.is_direct() ||
         (platform.table != nullptr && table_entry(platform, Fn::clGetPlatformInfo) != nullptr);
}

// A driver that exports its functions under their cl* names may find its table bound to a loader's instead.
// Calling such an entry would go round in a circle.
void* null_if_it_calls_the_loader(const Platform& platform, Fn id, void* entry) {
  const Source& source = platform.source;
  if (entry == nullptr) return nullptr;
  if (source.is_direct()) return source.drivers_own_function(platform.found, id, entry);
  const bool is_library_the_driver =
      table_entry(platform, Fn::clGetPlatformInfo) == get(source.exports, Fn::clGetPlatformInfo);
  return entry == get(source.exports, id) && !is_library_the_driver ? nullptr : null_if_ours(id, entry);
}

// A lookup that answers for this platform alone, or null.
Lookup find_own_lookup(const Platform& platform) {
  constexpr Fn kLookup = Fn::clGetExtensionFunctionAddress;
  const Source& source = platform.source;
  if (source.is_direct()) return platform.found.lookup;
  if (!can_ask_driver(platform)) return source.platforms.size() == 1 ? get<kLookup>(source.exports) : nullptr;
  return reinterpret_cast<Lookup>(null_if_it_calls_the_loader(platform, kLookup, table_entry(platform, kLookup)));
}

NativeFunction find_in_driver(const Platform& platform, const Function& function) {
  if (const PlatformLookup icd2_lookup = platform.found.icd2_lookup) {
    return {null_if_it_calls_the_loader(platform, function.id, icd2_lookup(platform.found.id, function.name())),
            kDriverLacksIt};
  }
  if (function.slot >= platform.table_length) {
    if (function.is_core()) return {nullptr, kDriverLacksIt};
    // A driver that offers an extension hands out its functions by name, or has grown its table for them.
    const Lookup lookup = find_own_lookup(platform);
    if (void* named = lookup != nullptr ? null_if_ours(function.id, lookup(function.name())) : nullptr)
      return {named, ""};
    const std::size_t needed = function.slot + 1U;
    if (plausible_length(platform.table, platform.table_length, needed) < needed) return {nullptr, kDriverLacksIt};
  }
  void* const own = null_if_it_calls_the_loader(platform, function.id, table_entry(platform, function.id));
  if (own == nullptr || platform.source.is_direct()) return {own, kDriverLacksIt};
  return {get(platform.source.exports, function.id), kLibraryLacksIt};
}

// `extensions` lists what the platform and the device offer.
NativeFunction find_native(const Platform& platform, Fn id, std::string_view extensions) {
  const Function& function = function_of(id);
  if (is_too_new_for(platform, function)) return {nullptr, "the platform's OpenCL version is too old"};
  // A loader exports an extension's functions whether or not its drivers have them, so the driver must offer it.
  if (platform.table != nullptr && !is_offered(function, extensions)) return {nullptr, "the extension is not offered"};
  if (can_ask_driver(platform)) return find_in_driver(platform, function);
  return {get(platform.source.exports, id), kLibraryLacksIt};
}

// An extension's function that has no dispatch slot.
void* find_by_name(const Platform& platform, const char* name) {
  void* const newer_lookup = find_native(platform, Fn::clGetExtensionFunctionAddressForPlatform, "").address;
  if (newer_lookup != nullptr && platform.settings.max >= 120) {
    return reinterpret_cast<PlatformLookup>(newer_lookup)(platform.found.id, name);
  }
  const Lookup lookup = find_own_lookup(platform);
  return lookup != nullptr ? lookup(name) : nullptr;
}

}  // namespace

std::size_t plausible_length(void* const* table, std::size_t certain, std::size_t wanted) {
  constexpr std::uintptr_t kSmallestPage = 4096;
  for (std::size_t slot = certain; slot < wanted; ++slot) {
    const bool starts_a_page = reinterpret_cast<std::uintptr_t>(table + slot) % kSmallestPage == 0;
    if (starts_a_page && !os::is_readable(table + slot)) return slot;
    if (table[slot] != nullptr && os::file_holding(table[slot]).is_empty()) return slot;
  }
  return std::max(certain, wanted);
}

namespace {

// ---- The table ----

template <class FunctionPointer>
void set_pointer(FunctionPointer& pointer, void* address) {
  pointer = reinterpret_cast<FunctionPointer>(address);
}

bool is_above_max_version(const Platform& platform, const Function& function) {
  return needs_its_version(function) && function.since > platform.settings.max;
}

NativeFunction usable_native(const Platform& platform, const RouteTable& routes, const Function& function,
                             std::string_view extensions) {
  if (const char* quirk = quirk_that_forbids(function.id, platform, routes)) return {nullptr, quirk};
  if (is_above_max_version(platform, function) && !is_too_new_for(platform, function)) {
    return {nullptr, "it is newer than the setting max_version"};
  }
  return find_native(platform, function.id, extensions);
}

void add_doubtful_functions(const Platform& platform, RouteTable& routes) {
  for (const Function& function : kFunctions) {
    const bool is_doubtful = function.is_core() && is_too_new_for(platform, function) &&
                             function.since <= std::min(platform.may_have_up_to, platform.settings.max);
    if (!is_doubtful || routes.fallbacks[index_of(function.id)]) continue;
    set(routes.native, function.id,
        can_ask_driver(platform) ? find_in_driver(platform, function).address
                                 : get(platform.source.exports, function.id));
  }
}

// A layer or a preloaded library may supply a function that the platform's version lacks. Our own fallbacks come first.
void add_functions_of_layers(const Platform& platform, RouteTable& routes) {
  for (const Function& function : kFunctions) {
    void* const exported = get(platform.source.exports, function.id);
    if (exported == nullptr || routes.fallbacks[index_of(function.id)]) continue;
    if (is_too_new_for(platform, function) && !is_above_max_version(platform, function)) {
      set(routes.native, function.id, exported);
    }
  }
}

}  // namespace

cl_int error_if_missing(Fn id) {
  switch (id) {
    case Fn::clGetPlatformIDs:
      return -1001;  // CL_PLATFORM_NOT_FOUND_KHR
    case Fn::clGetPlatformInfo:
    case Fn::clCreateContextFromType:
      return CL_INVALID_PLATFORM;
    case Fn::clGetKernelArgInfo:
      return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    case Fn::clCreateSubDevices:
    case Fn::clCreateProgramWithBuiltInKernels:
      return CL_INVALID_VALUE;
    case Fn::clGetPipeInfo:
      return CL_INVALID_MEM_OBJECT;
    default:
      return CL_INVALID_OPERATION;
  }
}

void RouteTable::find_functions(const Platform& platform, std::string_view reported, std::string_view extensions) {
  version = std::min(version_of_device(platform, reported), platform.settings.max);
  platform_version = std::min(platform.version, platform.settings.max);
  reported_version = parse_reported_version(reported).value_or(kAnyVersion);
  has_more_than_reported = platform.version > parse_reported_version(platform.reported_version).value_or(0);
  has_image_from_buffer = has_token(extensions, "cl_khr_image2d_from_buffer");
  own_lookup = find_own_lookup(platform);
  set_pointer(uncapped_barrier, find_native(platform, Fn::clEnqueueBarrierWithWaitList, extensions).address);
  const auto if_offered = [&](const char* extension, const char* name) {
    return has_token(extensions, extension) ? find_by_name(platform, name) : nullptr;
  };
  set_pointer(create_queue_khr, if_offered("cl_khr_create_command_queue", "clCreateCommandQueueWithPropertiesKHR"));
  set_pointer(create_program_with_il_khr, if_offered("cl_khr_il_program", "clCreateProgramWithILKHR"));
  set_pointer(suggest_local_size_khr,
              if_offered("cl_khr_suggested_local_work_size", "clGetKernelSuggestedLocalWorkSizeKHR"));

  for (const Function& function : kFunctions) {
    if (has_no_handle(function.id)) continue;  // the loader answers these, and two of their slots may hold tags
    const NativeFunction found = usable_native(platform, *this, function, extensions);
    set(native, function.id, found.address);
    why_not_native[index_of(function.id)] = found.why_missing;
  }
  choose_fallbacks(*this);
  add_doubtful_functions(platform, *this);
  if (platform.source.is_behind_layer) add_functions_of_layers(platform, *this);
}

bool RouteTable::is_like(const RouteTable& other) const {
  const auto is_served_alike = [&](const Function& function) {
    const std::size_t index = index_of(function.id);
    return has(function.id) == other.has(function.id) && fallbacks[index].function == other.fallbacks[index].function;
  };
  return version == other.version && reported_version == other.reported_version &&
         maps_in_place == other.maps_in_place && has_image_from_buffer == other.has_image_from_buffer &&
         create_queue_khr == other.create_queue_khr &&
         std::all_of(std::begin(kFunctions), std::end(kFunctions), is_served_alike);
}

Support RouteTable::support(Fn id) const {
  if (const Fallback& fallback = fallbacks[index_of(id)]) return {fallback.level, fallback.note};
  if (has(id) || has_no_handle(id)) return {CLSHIM_SUPPORT_NATIVE, ""};
  return {CLSHIM_SUPPORT_UNAVAILABLE, why_not_native[index_of(id)]};
}

unsigned RouteTable::count_newer_queries(Fn id) const {
  unsigned count = 0;
  for_each_newer_query(*this, [&](const NewerQuery& row) { count += row.function == id && has(id) ? 1 : 0; });
  return count;
}

Route RouteTable::route(Fn id) const {
  if (const Fallback& fallback = fallbacks[index_of(id)]) return {fallback.function, this};
  return has(id) ? Route{get(native, id)} : refusal(error_if_missing(id));
}

}  // namespace clshim_impl::core
