// Functions from a library's exports, or from the application's resolver.
#include "base/log.hpp"
#include "base/query.hpp"
#include "base/text.hpp"
#include "discovery/source.hpp"
#include "guard/protocol.hpp"

namespace clshim::discovery {
namespace {

// Without these nothing can be found out. Any other gap becomes a fallback or an error.
constexpr Fn kRequired[] = {Fn::clGetPlatformIDs, Fn::clGetPlatformInfo, Fn::clGetDeviceIDs, Fn::clGetDeviceInfo};

// Fills `source` from `resolve`, and judges the result.
template <class Resolve>
Finding examine(Source& source, const Finding& about, const OwnCode& own, Resolve resolve) {
  for (const Function& function : kFunctions) set(source.exports, function.id, own.unless_own(resolve(function.name)));
  for (const Fn id : kRequired) {
    if (get(source.exports, id) != nullptr) continue;
    source = {};
    return about.judged("not-opencl", "resolve", std::string("does not provide ") + function_of(id).name,
                        "Remove it, or name an OpenCL loader. A driver is named with CLSHIM_DRIVERS.");
  }

  for (cl_platform_id id : query_handles<cl_platform_id>(source.exports.clGetPlatformIDs)) {
    const auto is_same = [&](const FoundPlatform& known) { return known.id == id; };
    if (std::any_of(source.platforms.begin(), source.platforms.end(), is_same)) {
      source.lists_a_platform_twice = true;
    } else {
      source.platforms.push_back({id, source.exports.clGetPlatformInfo});
    }
  }
  if (source.platforms.empty()) {
    return about.judged("no-platform", "list platforms", "found no OpenCL driver",
                        "Install the OpenCL driver for your GPU, or PoCL to use the processor.");
  }

  // The Khronos loader hands out extension functions by lookup only.
  for (const Function& function : kFunctions) {
    if (get(source.exports, function.id) != nullptr) continue;
    if (!function.extension.empty() && source.exports.clGetExtensionFunctionAddress != nullptr) {
      set(source.exports, function.id, own.unless_own(source.exports.clGetExtensionFunctionAddress(function.name)));
    }
    if (get(source.exports, function.id) == nullptr) log(CLSHIM_LOG_DEBUG, about.subject + " lacks " + function.name);
  }
  return about;
}

Finding examine_library(Source& source, void* library, Finding about, const OwnCode& own) {
  // Google's Pixel library exports these two in place of the cl* names.
  const auto enable = reinterpret_cast<void (*)()>(os::library_symbol(library, "enableOpenCL"));
  const auto load_pointer = reinterpret_cast<void* (*)(const char*)>(os::library_symbol(library, "loadOpenCLPointer"));
  if (load_pointer != nullptr && enable != nullptr) enable();

  source.kind = Source::Kind::library;
  source.has_opaque_handles = load_pointer != nullptr;
  source.library = os::image_path(load_pointer != nullptr ? reinterpret_cast<void*>(load_pointer)
                                                          : os::library_symbol(library, "clGetPlatformIDs"));
  about.file = source.library;
  return examine(source, about, own, [&](const char* name) {
    return load_pointer != nullptr ? load_pointer(name) : os::library_symbol(library, name);
  });
}

}  // namespace

Source open_library(const Candidates& candidates, const OwnCode& own, std::vector<Finding>& findings,
                    const os::Host& host) {
  Source first_without_platform;
  std::vector<void*> seen;
  for (const Candidate& candidate : candidates.libraries) {
    guard::announce("load", candidate.subject);
    const Finding about{"library", candidate.subject};
    std::string error;
    void* library = host.open(candidate.library, error);
    if (library == nullptr) {
      const Finding failure = explain_failure(about, candidate.library, error, host);
      const bool just_absent = failure.verdict == "stale-path" && !candidates.library_was_chosen;
      findings.push_back(just_absent ? about.judged("absent", "load", "is not installed", "") : failure);
      continue;
    }
    if (std::find(seen.begin(), seen.end(), library) != seen.end()) continue;
    seen.push_back(library);

    Source source;
    findings.push_back(examine_library(source, library, about, own));
    if (host.family == os::Family::apple || host.family == os::Family::android) source.has_opaque_handles = true;
    if (!source.platforms.empty()) return source;
    if (first_without_platform.kind == Source::Kind::none) first_without_platform = source;
  }
  return first_without_platform;
}

Source open_resolver(const Settings& settings, const OwnCode& own, std::vector<Finding>& findings) {
  Source source;
  source.kind = Source::Kind::resolver;
  source.has_opaque_handles = os::kFamily == os::Family::apple || os::kFamily == os::Family::android;
  findings.push_back(examine(source, {"library", "of the application's resolver"}, own,
                             [&](const char* name) { return settings.resolver(name, settings.resolver_data); }));
  return source;
}

}  // namespace clshim::discovery
