#include "dispatch/reach.hpp"

#include "base/text.hpp"

namespace clshim::dispatch {
namespace {

constexpr std::string_view kGlSharing = "cl_khr_gl_sharing";

// A table has no length field. It reaches to the last function of its version, and to OpenGL's where those are offered.
bool is_within_table(const Function& wanted, Version version) {
  if (wanted.extension.empty() || wanted.extension == kGlSharing) return true;  // its version has been checked
  return std::any_of(std::begin(kFunctions), std::end(kFunctions), [&](const Function& core) {
    return core.extension.empty() && core.since <= version && core.slot > wanted.slot;
  });
}

bool is_offered(const Function& function, std::string_view extensions) {
  return function.extension.empty() || has_token(extensions, function.extension) ||
         (function.id == Fn::clGetKernelSubGroupInfoKHR && has_token(extensions, "cl_intel_subgroups"));
}

void* slot_of(const Platform& platform, Fn id) {
  return platform.table != nullptr ? platform.table[function_of(id).slot] : nullptr;
}

}  // namespace

Reach::Reach(const Platform& platform, const Surroundings& surroundings) : platform_(platform), around_(surroundings) {
  if (platform.table == nullptr || platform.found.icd2_lookup != nullptr) return;
  // An ICD 2 driver may leave its table empty. If clGetPlatformInfo worked all the same, the loader keeps a table of
  // its own, with error stubs in the gaps.
  has_readable_slots_ = around_.source.is_direct() || slot_of(platform, Fn::clGetPlatformInfo) != nullptr;
}

// A driver that exports its functions under their cl* names may find its table bound to a loader's instead.
void* Reach::unless_circular(Fn id, void* address) const {
  if (address == nullptr) return nullptr;
  if (!around_.source.is_direct()) {
    const clshim_symbols& exports = around_.source.exports;
    const bool is_its_own_driver = slot_of(platform_, Fn::clGetPlatformInfo) == get(exports, Fn::clGetPlatformInfo);
    return !is_its_own_driver && address == get(exports, id) ? nullptr : around_.own.unless_own(address);
  }
  if (around_.own.unless_own(address) != nullptr && address != get(around_.other_loader, id)) return address;
  void* exported = around_.own.unless_own(os::library_symbol(platform_.found.driver, function_of(id).name));
  return os::image_path(exported) == platform_.found.file ? exported : nullptr;
}

Reached Reach::in_driver(const Function& function) const {
  constexpr const char* kLacking = "the driver lacks it";
  if (const discovery::PlatformLookup lookup = platform_.found.icd2_lookup) {
    return {unless_circular(function.id, lookup(platform_.found.id, function.name)), kLacking};
  }
  if (!is_within_table(function, platform_.version)) {
    const discovery::Lookup lookup = own_lookup();
    return {lookup != nullptr ? around_.own.unless_own(lookup(function.name)) : nullptr, kLacking};
  }
  void* slot = slot_of(platform_, function.id);
  void* address = unless_circular(function.id, slot);
  if (around_.source.is_direct() || address == nullptr) return {address, kLacking, address == slot};
  return {get(around_.source.exports, function.id), "the library does not export it"};
}

Reached Reach::function(Fn id, std::string_view extensions) const {
  const Function& function = function_of(id);
  if (function.since > platform_.version) return {nullptr, "the platform's OpenCL version is too old"};
  // A library's export is the function itself only where no driver stands behind it.
  if (platform_.table != nullptr && !is_offered(function, extensions)) return {nullptr, "the extension is not offered"};
  Reached reached = around_.source.is_direct() || has_readable_slots_
                        ? in_driver(function)
                        : Reached{get(around_.source.exports, id), "the library does not export it"};
  if (reached.address != nullptr) reached.obstacle = "";
  return reached;
}

discovery::Lookup Reach::own_lookup() const {
  if (around_.source.is_direct()) return platform_.found.lookup;
  if (has_readable_slots_) {
    constexpr Fn kLookup = Fn::clGetExtensionFunctionAddress;
    return reinterpret_cast<discovery::Lookup>(unless_circular(kLookup, slot_of(platform_, kLookup)));
  }
  return around_.source.platforms.size() == 1 ? around_.source.exports.clGetExtensionFunctionAddress : nullptr;
}

void* Reach::extension(const char* name, std::string_view extension, std::string_view extensions) const {
  if (!has_token(extensions, extension)) return nullptr;
  void* for_platform =
      around_.max_version >= 120 ? function(Fn::clGetExtensionFunctionAddressForPlatform).address : nullptr;
  if (for_platform != nullptr) {
    return reinterpret_cast<discovery::PlatformLookup>(for_platform)(platform_.found.id, name);
  }
  const discovery::Lookup lookup = own_lookup();
  return lookup != nullptr ? lookup(name) : nullptr;
}

}  // namespace clshim::dispatch
