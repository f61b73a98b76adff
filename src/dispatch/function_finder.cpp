#include "dispatch/function_finder.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace clshim_core::dispatch {
namespace {

constexpr std::string_view kGlSharing = "cl_khr_gl_sharing";

// A table has no length field. It reaches to the last function of its version, and to OpenGL's where those are offered.
bool is_within_table(const Function& wanted, Version version) {
  if (wanted.is_core() || wanted.extension == kGlSharing) return true;  // its version has been checked
  return std::any_of(std::begin(kFunctions), std::end(kFunctions), [&](const Function& core) {
    return core.is_core() && core.since <= version && core.slot > wanted.slot;
  });
}

bool is_offered(const Function& function, std::string_view extensions) {
  return function.is_core() || has_token(extensions, function.extension) ||
         (function.id == Fn::clGetKernelSubGroupInfoKHR && has_token(extensions, "cl_intel_subgroups"));
}

void* slot_of(const Platform& platform, Fn id) {
  return platform.table != nullptr ? platform.table[function_of(id).slot] : nullptr;
}

}  // namespace

FunctionFinder::FunctionFinder(const Platform& platform, const State& state) : platform_(platform), state_(state) {
  if (platform.table == nullptr || platform.found.icd2_lookup != nullptr) return;
  // An ICD 2 driver may leave its table empty. If clGetPlatformInfo worked all the same, the loader keeps a table of
  // its own, with error stubs in the gaps.
  has_readable_slots_ = state_.implementation.is_direct() || slot_of(platform, Fn::clGetPlatformInfo) != nullptr;
}

// A driver that exports its functions under their cl* names may find its table bound to a loader's instead.
void* FunctionFinder::unless_circular(Fn id, void* address) const {
  if (address == nullptr) return nullptr;
  if (!state_.implementation.is_direct()) {
    const clshim_symbols& exports = state_.implementation.exports;
    const bool is_its_own_driver = slot_of(platform_, Fn::clGetPlatformInfo) == get(exports, Fn::clGetPlatformInfo);
    return !is_its_own_driver && address == get(exports, id) ? nullptr : state_.own.unless_own(address);
  }
  if (state_.own.unless_own(address) != nullptr && address != get(state_.other_loader, id)) return address;
  void* exported = state_.own.unless_own(os::library_symbol(platform_.found.driver, function_of(id).name));
  return os::image_path(exported) == platform_.found.subject.file ? exported : nullptr;
}

Located FunctionFinder::in_driver(const Function& function) const {
  if (const discovery::PlatformLookup lookup = platform_.found.icd2_lookup) {
    return {unless_circular(function.id, lookup(platform_.found.id, function.name)), Note::driver_lacks_it};
  }
  if (!is_within_table(function, platform_.version)) {
    const discovery::Lookup lookup = own_lookup();
    return {lookup != nullptr ? state_.own.unless_own(lookup(function.name)) : nullptr, Note::driver_lacks_it};
  }
  void* slot = slot_of(platform_, function.id);
  void* address = unless_circular(function.id, slot);
  if (state_.implementation.is_direct() || address == nullptr) return {address, Note::driver_lacks_it, address == slot};
  return {get(state_.implementation.exports, function.id), Note::library_lacks_it};
}

Located FunctionFinder::function(Fn id, std::string_view extensions) const {
  const Function& function = function_of(id);
  if (function.since > platform_.version) return {nullptr, Note::platform_too_old};
  // A library's export is the function itself only where no driver stands behind it.
  if (platform_.table != nullptr && !is_offered(function, extensions)) return {nullptr, Note::extension_not_offered};
  Located located = state_.implementation.is_direct() || has_readable_slots_
                        ? in_driver(function)
                        : Located{get(state_.implementation.exports, id), Note::library_lacks_it};
  if (located.address != nullptr) located.obstacle = Note::none;
  return located;
}

discovery::Lookup FunctionFinder::own_lookup() const {
  if (state_.implementation.is_direct()) return platform_.found.lookup;
  if (has_readable_slots_) {
    constexpr Fn kLookup = Fn::clGetExtensionFunctionAddress;
    return reinterpret_cast<discovery::Lookup>(unless_circular(kLookup, slot_of(platform_, kLookup)));
  }
  return state_.implementation.platforms.size() == 1 ? state_.implementation.exports.clGetExtensionFunctionAddress
                                                     : nullptr;
}

void* FunctionFinder::extension(const char* name, std::string_view extension, std::string_view extensions) const {
  if (!has_token(extensions, extension)) return nullptr;
  void* for_platform =
      state_.max_version >= 120 ? function(Fn::clGetExtensionFunctionAddressForPlatform).address : nullptr;
  if (for_platform != nullptr) {
    return reinterpret_cast<discovery::PlatformLookup>(for_platform)(platform_.found.id, name);
  }
  const discovery::Lookup lookup = own_lookup();
  return lookup != nullptr ? lookup(name) : nullptr;
}

}  // namespace clshim_core::dispatch
