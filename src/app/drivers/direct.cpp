#include "app/drivers/direct.hpp"

#include "app/drivers/dependencies.hpp"
#include "app/drivers/libraries.hpp"
#include "core/gate.hpp"
#include "core/hooks.hpp"
#include "kit/queries.hpp"

namespace clshim_impl::drivers {
namespace {

using core::FoundPlatform;
using core::unless_own;

// What the drivers' references to cl* names bind to, if anything.
clshim_symbols other_loader;

struct OpenDriver {
  Subject subject;
  void* library;
  void* lookup;
  void* exported_get_ids;
  void* exported_get_info;
};

// An ICD 2 driver puts a tag in place of clGetPlatformIDs and of clUnloadCompiler.
bool has_icd2_tag(cl_platform_id platform, Fn slot) {
  constexpr auto kTag = static_cast<std::uintptr_t>(sizeof(void*) == 8 ? 0x4F50454E434C3331 : 0x434C3331);
  return reinterpret_cast<std::uintptr_t>(dispatch_table(platform)[function_of(slot).slot]) == kTag;
}

// A loader that knows ICD 2 calls through the table in a handle's second word, which it expects to have set itself.
// If no loader has, we set one, so that other libraries can pass the driver's handles to libOpenCL.
void give_dispatch_data(const FoundPlatform& platform) {
  using SetData = cl_int(CL_API_CALL*)(cl_platform_id, void*);
  const auto set_data = reinterpret_cast<SetData>(platform.lookup("clIcdSetPlatformDispatchDataKHR"));
  if (set_data == nullptr || reinterpret_cast<void* const*>(platform.id)[1] != nullptr) return;
  auto* const table = new void*[kSlotCount]();  // the driver keeps it
  for (const Function& function : kFunctions) {
    void* const address = unless_own(function.id, platform.icd2_lookup(platform.id, function.name()));
    table[function.slot] = address != nullptr ? address : core::gate(function.id);
  }
  set_data(platform.id, table);
}

// Adds the platforms that can be used, and returns the reason in case there is none. It takes a lock, so it
// calls neither the observer nor the dynamic linker.
Finding list_platforms(const OpenDriver& driver, std::vector<FoundPlatform>& platforms) {
  const auto lacks = [&](const char* name) {
    return Finding(driver.subject, Verdict::driver_lacks_function, Step::resolve, {{"function", name}});
  };
  const auto first_of = [&](Fn id, std::initializer_list<void*> addresses) {
    const auto* found =
        std::find_if(addresses.begin(), addresses.end(), [&](void* one) { return unless_own(id, one) != nullptr; });
    return found != addresses.end() ? *found : nullptr;
  };
  const auto lookup = reinterpret_cast<core::Lookup>(driver.lookup);
  if (lookup == nullptr) return lacks("clGetExtensionFunctionAddress");
  const os::Locked locked(platform_listing);
  void* const get_ids = first_of(Fn::clGetPlatformIDs, {lookup("clIcdGetPlatformIDsKHR"), driver.exported_get_ids});
  if (get_ids == nullptr) return lacks("clIcdGetPlatformIDsKHR");

  Finding outcome(driver.subject, Verdict::driver_without_platform, Step::list_platforms);
  for (cl_platform_id id : query_handles<cl_platform_id>(reinterpret_cast<Pointer<Fn::clGetPlatformIDs>>(get_ids))) {
    if (dispatch_table(id) == nullptr) continue;
    FoundPlatform platform{id, nullptr, driver.library, lookup};
    void* get_info = dispatch_table(id)[function_of(Fn::clGetPlatformInfo).slot];
    if (has_icd2_tag(id, Fn::clGetPlatformIDs)) {
      if (has_icd2_tag(id, Fn::clUnloadCompiler)) {
        platform.icd2_lookup = reinterpret_cast<core::PlatformLookup>(lookup("clIcdGetFunctionAddressForPlatformKHR"));
      }
      if (platform.icd2_lookup != nullptr) get_info = platform.icd2_lookup(id, "clGetPlatformInfo");
      // A half-tagged driver whose table is filled is accepted, as by loaders that do not know ICD 2.
      if (get_info == nullptr) {
        outcome = {driver.subject, Verdict::driver_half_icd2, Step::resolve};
        continue;
      }
    }
    get_info = first_of(Fn::clGetPlatformInfo, {lookup("clGetPlatformInfo"), get_info, driver.exported_get_info});
    if (get_info == nullptr) {
      outcome = lacks("clGetPlatformInfo");
      continue;
    }
    platform.get_info = reinterpret_cast<Pointer<Fn::clGetPlatformInfo>>(get_info);
    if (platform.icd2_lookup != nullptr) give_dispatch_data(platform);
    platforms.push_back(platform);
  }
  return outcome;
}

// A table entry that is bound to a loader, ours or another, is replaced by the driver's own export of that name.
void* drivers_own_function(const FoundPlatform& platform, Fn id, void* entry) {
  if (unless_own(id, entry) != nullptr && entry != get(other_loader, id)) return entry;
  void* const exported = unless_own(id, os::library_symbol(platform.driver, function_of(id).name()));
  const core::Text driver_file = os::file_holding(reinterpret_cast<void*>(platform.lookup));
  return std::string_view(os::file_holding(exported)) == std::string_view(driver_file) ? exported : nullptr;
}

}  // namespace

std::vector<DirectPlatform> open_directly(const std::vector<Subject>& drivers, Observer& observer) {
  std::vector<DirectPlatform> all;
  for (const Subject& candidate : drivers) {
    void* const library = open_with_dependencies(candidate, observer);
    if (library == nullptr) continue;
    const auto exported = [&](Fn id) { return unless_own(id, os::library_symbol(library, function_of(id).name())); };
    OpenDriver driver{candidate, library, exported(Fn::clGetExtensionFunctionAddress),
                      os::library_symbol(library, "clIcdGetPlatformIDsKHR"), exported(Fn::clGetPlatformInfo)};
    driver.subject.file = os::file_holding(driver.lookup);

    std::vector<FoundPlatform> platforms;
    Finding outcome(driver.subject, Verdict::ok);
    const auto list = [&] { outcome = list_platforms(driver, platforms); };
    if (!observer.survives_step(Step::list_platforms, driver.subject, list)) continue;
    if (void* const entry =
            outcome.verdict == Verdict::driver_lacks_function ? exported(Fn::clGetPlatformIDs) : nullptr) {
      outcome.verdict = Verdict::whole_library;
      outcome.subject.file = os::file_holding(entry);
    }
    if (platforms.empty()) observer.on_finding(outcome);
    // By handle, never by name: two drivers may well give their platforms one name.
    for (const FoundPlatform& platform : platforms) {
      const auto twin = std::find_if(all.begin(), all.end(),
                                     [&](const DirectPlatform& known) { return known.found.id == platform.id; });
      if (twin != all.end()) {
        observer.found(driver.subject, Verdict::duplicate, Step::load, {{"first", twin->subject.name}});
      } else {
        all.push_back({platform, driver.subject});
      }
    }
  }
  return all;
}

void use_directly(const std::vector<DirectPlatform>& platforms, core::Source& source) {
  source = std::move(*std::make_unique<core::Source>());  // a temporary would not fit a small stack
  source.origin = Origin::drivers;
  source.follows_ocl_icd = true;
  source.drivers_own_function = &drivers_own_function;
  for (const DirectPlatform& platform : platforms) source.platforms.add(platform.found);
  if (os::global_symbol("clGetPlatformIDs") == nullptr) return;
  for (const Function& function : kFunctions) set(other_loader, function.id, os::global_symbol(function.name()));
}

}  // namespace clshim_impl::drivers
