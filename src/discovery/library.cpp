// Functions from a library's exports, or from the application's resolver.
#include "base/query.hpp"
#include "discovery/implementation.hpp"

namespace clshim_core::discovery {
namespace {

// Without these nothing can be found out. Any other gap becomes a fallback or an error.
constexpr Fn kRequired[] = {Fn::clGetPlatformIDs, Fn::clGetPlatformInfo, Fn::clGetDeviceIDs, Fn::clGetDeviceInfo};

// Fills `opened` from `resolve`, and judges the result.
void examine(Implementation& opened, const Subject& subject, clshim_resolver resolve, void* resolver_data,
             const OwnCode& own, Observer& observer) {
  clshim_symbols& exports = opened.exports;
  for (const Function& function : kFunctions) {
    set(exports, function.id, own.unless_own(resolve(function.name, resolver_data)));
  }
  for (const Fn id : kRequired) {
    if (get(exports, id) != nullptr) continue;
    opened = {};
    return observer.found(subject, Verdict::lacks_function, Step::resolve, {function_of(id).name});
  }

  observer.on_step(Step::list_platforms, subject);
  for (cl_platform_id id : query_handles<cl_platform_id>(exports.clGetPlatformIDs)) {
    const auto is_same = [&](const FoundPlatform& known) { return known.id == id; };
    if (std::any_of(opened.platforms.begin(), opened.platforms.end(), is_same)) {
      opened.lists_a_platform_twice = true;
    } else {
      opened.platforms.push_back({id, exports.clGetPlatformInfo});
    }
  }
  if (opened.platforms.empty()) return observer.found(subject, Verdict::library_without_platform, Step::list_platforms);

  // The Khronos loader hands out extension functions by lookup only.
  for (const Function& function : kFunctions) {
    if (get(exports, function.id) == nullptr && !function.is_core() &&
        exports.clGetExtensionFunctionAddress != nullptr) {
      set(exports, function.id, own.unless_own(exports.clGetExtensionFunctionAddress(function.name)));
    }
  }
  observer.found(subject, Verdict::ok);
}

void examine_library(Implementation& opened, void* library, Subject subject, const OwnCode& own, Observer& observer) {
  // Google's Pixel library exports these two in place of the cl* names.
  const auto enable = reinterpret_cast<void (*)()>(os::library_symbol(library, "enableOpenCL"));
  void* const load_pointer = os::library_symbol(library, "loadOpenCLPointer");
  if (load_pointer != nullptr && enable != nullptr) enable();
  const clshim_resolver by_pixel = [](const char* name, void* load) {
    return reinterpret_cast<void* (*)(const char*)>(load)(name);
  };
  const clshim_resolver by_export = [](const char* name, void* from) { return os::library_symbol(from, name); };

  const bool is_pixel = load_pointer != nullptr;
  opened.origin = Origin::library;
  opened.has_opaque_handles = is_pixel;
  opened.library = os::image_path(is_pixel ? load_pointer : os::library_symbol(library, "clGetPlatformIDs"));
  subject.file = opened.library;
  examine(opened, subject, is_pixel ? by_pixel : by_export, is_pixel ? load_pointer : library, own, observer);
}

}  // namespace

Implementation open_library(const Candidates& candidates, const OwnCode& own, Observer& observer,
                            const os::Host& host) {
  Implementation first_without_platform;
  std::vector<void*> seen;
  for (const Subject& candidate : candidates.libraries) {
    observer.on_step(Step::load, candidate);
    std::string error;
    void* library = host.open(candidate.library, error);
    if (library == nullptr) {
      Finding failure = explain_failure(candidate, error, host);
      const bool has_no_file = failure.subject.file.empty();
      if (has_no_file && !candidates.library_was_chosen) failure.verdict = Verdict::absent;
      observer.on_finding(failure);
      continue;
    }
    if (std::find(seen.begin(), seen.end(), library) != seen.end()) continue;
    seen.push_back(library);

    Implementation opened;
    examine_library(opened, library, candidate, own, observer);
    if (host.family == os::Family::apple || host.family == os::Family::android) opened.has_opaque_handles = true;
    if (!opened.platforms.empty()) return opened;
    if (first_without_platform.origin == Origin::none) first_without_platform = std::move(opened);
  }
  return first_without_platform;
}

Implementation open_resolver(const Settings& settings, const OwnCode& own, Observer& observer) {
  const Subject subject(Subject::Kind::resolver, "");
  Implementation opened;
  opened.origin = Origin::resolver;
  opened.has_opaque_handles = os::kFamily == os::Family::apple || os::kFamily == os::Family::android;
  observer.on_step(Step::resolve, subject);
  examine(opened, subject, settings.resolver, settings.resolver_data, own, observer);
  return opened;
}

}  // namespace clshim_core::discovery
