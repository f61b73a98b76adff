#include "drivers/direct.hpp"

#include <mutex>

#include "core/base/query.hpp"
#include "core/dispatch/thunks.hpp"

namespace clshim_core::drivers {
namespace {

using library::FoundPlatform;
using library::OwnCode;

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
void give_dispatch_data(const FoundPlatform& platform, const OwnCode& own) {
  using SetData = cl_int(CL_API_CALL*)(cl_platform_id, void*);
  const auto set_data = reinterpret_cast<SetData>(platform.lookup("clIcdSetPlatformDispatchDataKHR"));
  if (set_data == nullptr || reinterpret_cast<void* const*>(platform.id)[1] != nullptr) return;
  auto* const table = new void*[kSlotCount]();  // the driver keeps it
  for (const Function& function : kFunctions) {
    void* const address = own.unless_own(platform.icd2_lookup(platform.id, function.name()));
    table[function.slot] = address != nullptr ? address : dispatch::refusal(function.id);
  }
  set_data(platform.id, table);
}

// Adds the platforms that can be used, and returns the reason in case there is none. It takes a lock, so it
// calls neither the observer nor the dynamic linker.
Finding list_platforms(const OpenDriver& driver, const OwnCode& own, std::vector<FoundPlatform>& platforms) {
  const auto lacks = [&](const char* name) {
    return Finding(driver.subject, Verdict::driver_lacks_function, Step::resolve, {{"function", name}});
  };
  const auto first_of = [&](std::initializer_list<void*> addresses) {
    const auto* found =
        std::find_if(addresses.begin(), addresses.end(), [&](void* one) { return own.unless_own(one) != nullptr; });
    return found != addresses.end() ? *found : nullptr;
  };
  const auto lookup = reinterpret_cast<library::Lookup>(driver.lookup);
  if (lookup == nullptr) return lacks("clGetExtensionFunctionAddress");
  const std::lock_guard lock(library::platform_listing);
  void* const get_ids = first_of({lookup("clIcdGetPlatformIDsKHR"), driver.exported_get_ids});
  if (get_ids == nullptr) return lacks("clIcdGetPlatformIDsKHR");

  Finding outcome(driver.subject, Verdict::driver_without_platform, Step::list_platforms);
  for (cl_platform_id id : query_handles<cl_platform_id>(reinterpret_cast<Pointer<Fn::clGetPlatformIDs>>(get_ids))) {
    if (dispatch_table(id) == nullptr) continue;
    FoundPlatform platform{id, nullptr, driver.subject, driver.library, lookup};
    void* get_info = dispatch_table(id)[function_of(Fn::clGetPlatformInfo).slot];
    if (has_icd2_tag(id, Fn::clGetPlatformIDs)) {
      if (has_icd2_tag(id, Fn::clUnloadCompiler)) {
        platform.icd2_lookup =
            reinterpret_cast<library::PlatformLookup>(lookup("clIcdGetFunctionAddressForPlatformKHR"));
      }
      if (platform.icd2_lookup != nullptr) get_info = platform.icd2_lookup(id, "clGetPlatformInfo");
      // A half-tagged driver whose table is filled is accepted, as by loaders that do not know ICD 2.
      if (get_info == nullptr) {
        outcome = {driver.subject, Verdict::driver_half_icd2, Step::resolve};
        continue;
      }
    }
    get_info = first_of({lookup("clGetPlatformInfo"), get_info, driver.exported_get_info});
    if (get_info == nullptr) {
      outcome = lacks("clGetPlatformInfo");
      continue;
    }
    platform.get_info = reinterpret_cast<Pointer<Fn::clGetPlatformInfo>>(get_info);
    if (platform.icd2_lookup != nullptr) give_dispatch_data(platform, own);
    platforms.push_back(platform);
  }
  return outcome;
}

}  // namespace

std::vector<FoundPlatform> open_directly(const std::vector<Subject>& drivers, const OwnCode& own, Observer& observer) {
  std::vector<FoundPlatform> all;
  for (const Subject& candidate : drivers) {
    std::string error;
    void* library = nullptr;
    const auto open = [&] { library = os::open_driver(candidate.library, error); };
    if (!observer.survives_step(Step::load, candidate, open)) continue;
    if (library == nullptr) {
      observer.on_finding(library::explain_failure(candidate, error, os::kDriverSearch));
      continue;
    }
    const auto exported = [&](const char* name) { return own.unless_own(os::library_symbol(library, name)); };
    OpenDriver driver{candidate, library, exported("clGetExtensionFunctionAddress"), exported("clIcdGetPlatformIDsKHR"),
                      exported("clGetPlatformInfo")};
    driver.subject.file = os::image_path(driver.lookup);

    std::vector<FoundPlatform> platforms;
    Finding outcome(driver.subject, Verdict::ok);
    const auto list = [&] { outcome = list_platforms(driver, own, platforms); };
    if (!observer.survives_step(Step::list_platforms, driver.subject, list)) continue;
    if (void* const entry =
            outcome.verdict == Verdict::driver_lacks_function ? exported("clGetPlatformIDs") : nullptr) {
      outcome.verdict = Verdict::whole_library;
      outcome.subject.file = os::image_path(entry);
    }
    if (platforms.empty()) observer.on_finding(outcome);
    // By handle, never by name: two drivers may well give their platforms one name.
    for (const FoundPlatform& platform : platforms) {
      const auto twin =
          std::find_if(all.begin(), all.end(), [&](const FoundPlatform& known) { return known.id == platform.id; });
      if (twin != all.end()) {
        observer.found(platform.subject, Verdict::duplicate, Step::load, {{"first", twin->subject.name}});
      } else {
        all.push_back(platform);
      }
    }
  }
  return all;
}

}  // namespace clshim_core::drivers
