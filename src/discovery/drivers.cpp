// Drivers opened directly, as cl_khr_icd describes.
#include "base/query.hpp"
#include "base/text.hpp"
#include "discovery/implementation.hpp"

namespace clshim_core::discovery {
namespace {

// The platforms of one loaded driver.
std::vector<FoundPlatform> platforms_of(void* driver, Subject subject, const OwnCode& own, Observer& observer) {
  const auto reject = [&](Verdict verdict, Step step = Step::resolve, Facts facts = {}) {
    observer.found(subject, verdict, step, facts);
    return std::vector<FoundPlatform>();
  };
  const auto lacks = [&](const char* name) { return reject(Verdict::driver_lacks_function, Step::resolve, {name}); };

  void* const lookup_address = own.unless_own(os::library_symbol(driver, "clGetExtensionFunctionAddress"));
  const auto lookup = reinterpret_cast<Lookup>(lookup_address);
  if (lookup == nullptr) return lacks("clGetExtensionFunctionAddress");
  subject.file = os::image_path(lookup_address);
  const auto find = [&](const char* name) {
    void* address = own.unless_own(lookup(name));
    return address != nullptr ? address : own.unless_own(os::library_symbol(driver, name));
  };
  const auto get_ids = reinterpret_cast<Pointer<Fn::clGetPlatformIDs>>(find("clIcdGetPlatformIDsKHR"));
  const auto get_info = reinterpret_cast<Pointer<Fn::clGetPlatformInfo>>(find("clGetPlatformInfo"));
  if (get_ids == nullptr) return lacks("clIcdGetPlatformIDsKHR");
  if (get_info == nullptr) return lacks("clGetPlatformInfo");

  observer.on_step(Step::list_platforms, subject);
  std::vector<FoundPlatform> platforms;
  for (cl_platform_id id : query_handles<cl_platform_id>(get_ids)) {
    if (!has_token(query_text(get_info, id, CL_PLATFORM_EXTENSIONS), "cl_khr_icd")) {
      return reject(Verdict::driver_lacks_icd);
    }
    FoundPlatform platform{id, get_info, subject, driver, lookup};
    if (const int tags = count_icd2_tags(id); tags > 0) {
      // The dispatch data is never set: it belongs to whichever system loader shares this process.
      platform.icd2_lookup = reinterpret_cast<PlatformLookup>(find("clIcdGetFunctionAddressForPlatformKHR"));
      if (tags == 1 || platform.icd2_lookup == nullptr) return reject(Verdict::driver_half_icd2);
    }
    platforms.push_back(platform);
  }
  if (!platforms.empty()) return platforms;
  return reject(Verdict::driver_without_platform, Step::list_platforms);
}

}  // namespace

Implementation open_drivers(const std::vector<Subject>& drivers, const OwnCode& own, Observer& observer) {
  Implementation opened;
  for (const Subject& candidate : drivers) {
    observer.on_step(Step::load, candidate);
    std::string error;
    void* driver = os::open_library(candidate.library, error);
    if (driver == nullptr) {
      observer.on_finding(explain_failure(candidate, error));
      continue;
    }
    // By handle, never by name: two drivers may well give their platforms one name.
    for (const FoundPlatform& platform : platforms_of(driver, candidate, own, observer)) {
      const auto twin = std::find_if(opened.platforms.begin(), opened.platforms.end(),
                                     [&](const FoundPlatform& known) { return known.id == platform.id; });
      if (twin != opened.platforms.end()) {
        observer.found(platform.subject, Verdict::duplicate, Step::load, {twin->subject.name});
        continue;
      }
      opened.platforms.push_back(platform);
      opened.origin = Origin::drivers;
    }
  }
  return opened;
}

}  // namespace clshim_core::discovery
