// Drivers opened directly, as cl_khr_icd describes.
#include "base/query.hpp"
#include "base/text.hpp"
#include "discovery/source.hpp"
#include "guard/protocol.hpp"

namespace clshim::discovery {
namespace {

// The platforms of one loaded driver. What is wrong with it goes to `findings`.
std::vector<FoundPlatform> platforms_of(void* driver, Finding about, const OwnCode& own,
                                        std::vector<Finding>& findings) {
  const auto reject = [&](const char* verdict, const char* step, const std::string& detail, const char* remedy) {
    findings.push_back(about.judged(verdict, step, detail, remedy));
    return std::vector<FoundPlatform>();
  };
  const auto not_a_driver = [&](const std::string& reason) {
    return reject("not-opencl", "resolve", "is not an OpenCL driver: " + reason,
                  "Name a driver's library, or remove the entry.");
  };

  void* const lookup_address = own.unless_own(os::library_symbol(driver, "clGetExtensionFunctionAddress"));
  const auto lookup = reinterpret_cast<Lookup>(lookup_address);
  if (lookup == nullptr) return not_a_driver("it lacks clGetExtensionFunctionAddress");
  about.file = os::image_path(lookup_address);
  const auto find = [&](const char* name) {
    void* address = own.unless_own(lookup(name));
    return address != nullptr ? address : own.unless_own(os::library_symbol(driver, name));
  };
  const auto get_ids = reinterpret_cast<Pointer<Fn::clGetPlatformIDs>>(find("clIcdGetPlatformIDsKHR"));
  const auto get_info = reinterpret_cast<Pointer<Fn::clGetPlatformInfo>>(find("clGetPlatformInfo"));
  if (get_ids == nullptr) return not_a_driver("it lacks clIcdGetPlatformIDsKHR");
  if (get_info == nullptr) return not_a_driver("it lacks clGetPlatformInfo");

  guard::announce("list platforms", about.subject);
  std::vector<FoundPlatform> platforms;
  for (cl_platform_id id : query_handles<cl_platform_id>(get_ids)) {
    if (!has_token(query_text(get_info, id, CL_PLATFORM_EXTENSIONS), "cl_khr_icd")) {
      return not_a_driver("its platform does not list cl_khr_icd");
    }
    FoundPlatform platform{id, get_info, about.subject, about.file, driver, lookup};
    if (const int tags = count_icd2_tags(id); tags > 0) {
      // The dispatch data is never set: it belongs to whichever system loader shares this process.
      platform.icd2_lookup = reinterpret_cast<PlatformLookup>(find("clIcdGetFunctionAddressForPlatformKHR"));
      if (tags == 1 || platform.icd2_lookup == nullptr) return not_a_driver("its ICD 2 interface is incomplete");
    }
    platforms.push_back(platform);
  }
  if (!platforms.empty()) return platforms;
  return reject("no-platform", "list platforms", "loads but offers no platform",
                "Check that its hardware is present and its kernel driver is loaded, or remove the driver.");
}

}  // namespace

Source open_drivers(const std::vector<Candidate>& drivers, const OwnCode& own, std::vector<Finding>& findings) {
  Source source;
  for (const Candidate& candidate : drivers) {
    guard::announce("load", candidate.subject);
    const Finding about{"driver", candidate.subject};
    std::string error;
    void* driver = os::open_library(candidate.library, error);
    if (driver == nullptr) {
      findings.push_back(explain_failure(about, candidate.library, error));
      continue;
    }
    // By handle, never by name: two drivers may well give their platforms one name.
    for (const FoundPlatform& platform : platforms_of(driver, about, own, findings)) {
      const auto twin = std::find_if(source.platforms.begin(), source.platforms.end(),
                                     [&](const FoundPlatform& known) { return known.id == platform.id; });
      if (twin != source.platforms.end()) {
        findings.push_back(duplicate_of(twin->subject, {"driver", platform.subject, platform.file}));
        continue;
      }
      source.platforms.push_back(platform);
      source.kind = Source::Kind::drivers;
    }
  }
  return source;
}

Finding duplicate_of(const std::string& original, const Finding& about) {
  return about.judged("duplicate", "load", "names the same driver as " + original,
                      "Remove one of the two: some loaders list the platform twice.");
}

}  // namespace clshim::discovery
