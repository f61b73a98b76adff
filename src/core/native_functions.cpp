#include "core/native_functions.hpp"

#include "core/hooks.hpp"
#include "core/os/os.hpp"

namespace clshim_impl::core {
namespace {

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
void* unless_circular(const Platform& platform, Fn id, void* entry) {
  const Source& source = platform.source;
  if (entry == nullptr) return nullptr;
  if (source.is_direct()) return source.drivers_own_function(platform.found, id, entry);
  const bool is_library_the_driver =
      table_entry(platform, Fn::clGetPlatformInfo) == get(source.exports, Fn::clGetPlatformInfo);
  return entry == get(source.exports, id) && !is_library_the_driver ? nullptr : unless_own(id, entry);
}

NativeFunction find_in_driver(const Platform& platform, const Function& function) {
  if (const PlatformLookup icd2_lookup = platform.found.icd2_lookup) {
    return {unless_circular(platform, function.id, icd2_lookup(platform.found.id, function.name())), kDriverLacksIt};
  }
  if (function.slot >= platform.table_length) {
    if (function.is_core()) return {nullptr, kDriverLacksIt};
    // A driver that offers an extension hands out its functions by name, or has grown its table for them.
    const Lookup lookup = find_own_lookup(platform);
    if (void* named = lookup != nullptr ? unless_own(function.id, lookup(function.name())) : nullptr)
      return {named, ""};
    const std::size_t needed = function.slot + 1U;
    if (plausible_length(platform.table, platform.table_length, needed) < needed) return {nullptr, kDriverLacksIt};
  }
  void* const own = unless_circular(platform, function.id, table_entry(platform, function.id));
  if (own == nullptr || platform.source.is_direct()) return {own, kDriverLacksIt};
  return {get(platform.source.exports, function.id), kLibraryLacksIt};
}

}  // namespace

NativeFunction find_native(const Platform& platform, Fn id, std::string_view extensions) {
  const Function& function = function_of(id);
  if (is_too_new_for(platform, function)) return {nullptr, "the platform's OpenCL version is too old"};
  // A loader exports an extension's functions whether or not its drivers have them, so the driver must offer it.
  if (platform.table != nullptr && !is_offered(function, extensions)) return {nullptr, "the extension is not offered"};
  if (can_ask_driver(platform)) return find_in_driver(platform, function);
  return {get(platform.source.exports, id), kLibraryLacksIt};
}

Lookup find_own_lookup(const Platform& platform) {
  constexpr Fn kLookup = Fn::clGetExtensionFunctionAddress;
  const Source& source = platform.source;
  if (source.is_direct()) return platform.found.lookup;
  if (!can_ask_driver(platform)) return source.platforms.size() == 1 ? get<kLookup>(source.exports) : nullptr;
  return reinterpret_cast<Lookup>(unless_circular(platform, kLookup, table_entry(platform, kLookup)));
}

void* find_by_name(const Platform& platform, const char* name) {
  void* const newer_lookup = find_native(platform, Fn::clGetExtensionFunctionAddressForPlatform, "").address;
  if (newer_lookup != nullptr && platform.settings.max >= 120) {
    return reinterpret_cast<PlatformLookup>(newer_lookup)(platform.found.id, name);
  }
  const Lookup lookup = find_own_lookup(platform);
  return lookup != nullptr ? lookup(name) : nullptr;
}

std::size_t plausible_length(void* const* table, std::size_t certain, std::size_t wanted) {
  constexpr std::uintptr_t kSmallestPage = 4096;
  for (std::size_t slot = certain; slot < wanted; ++slot) {
    const bool starts_a_page = reinterpret_cast<std::uintptr_t>(table + slot) % kSmallestPage == 0;
    if (starts_a_page && !os::is_readable(table + slot)) return slot;
    if (table[slot] != nullptr && os::file_holding(table[slot]).is_empty()) return slot;
  }
  return std::max(certain, wanted);
}

}  // namespace clshim_impl::core
