// Functions from a library's exports, or from the application's resolver.
#include <memory>
#include <mutex>

#include "core/base/query.hpp"
#include "core/library/implementation.hpp"
#include "core/library/layer_settings.hpp"

namespace clshim_core::library {
namespace {

// Without these nothing can be found out. Any other gap becomes a fallback or an error.
constexpr Fn kRequired[] = {Fn::clGetPlatformIDs, Fn::clGetPlatformInfo, Fn::clGetDeviceIDs, Fn::clGetDeviceInfo};

void* by_export(const char* name, void* library) { return os::library_symbol(library, name); }

void* by_pixel(const char* name, void* load) { return reinterpret_cast<void* (*)(const char*)>(load)(name); }

void resolve_all(Implementation& opened, clshim_resolver resolve, void* data, const OwnCode& own) {
  for (const Function& function : kFunctions)
    set(opened.exports, function.id, own.unless_own(resolve(function.name(), data)));
}

void identify_loader(Implementation& opened, const OwnCode& own) {
  constexpr cl_uint kVersion = 2;
  constexpr cl_uint kName = 3;
  constexpr cl_uint kVendor = 4;
  const Lookup lookup = opened.exports.clGetExtensionFunctionAddress;
  using GetInfo = cl_int(CL_API_CALL*)(cl_uint, size_t, void*, size_t*);
  const auto get_info = reinterpret_cast<GetInfo>(lookup != nullptr ? lookup(kLoaderInfo) : nullptr);
  if (get_info == nullptr) return;
  const bool is_drop_in = query_text(get_info, kName) == "clshim";
  const bool is_ocl_icd = query_text(get_info, kVendor) == "OCL Icd free software";
  const std::string version = query_text(get_info, kVersion);
  opened.follows_ocl_icd = is_drop_in || is_ocl_icd;
  opened.shuts_down_at_exit = !is_drop_in && !(is_ocl_icd && version.size() == 5 && version <= "2.3.4");
  if (void* untraced = is_drop_in && own.wraps_routes ? lookup(kUntracedResolver) : nullptr) {
    resolve_all(opened, reinterpret_cast<clshim_resolver>(untraced), nullptr, own);
  }
}

void list_platforms(Implementation& opened, const OwnCode& own) {
  const std::lock_guard lock(platform_listing);
  identify_loader(opened, own);
  clshim_symbols& exports = opened.exports;
  for (cl_platform_id id : query_handles<cl_platform_id>(exports.clGetPlatformIDs)) {
    const auto is_same = [&](const FoundPlatform& known) { return known.id == id; };
    if (std::any_of(opened.platforms.begin(), opened.platforms.end(), is_same)) {
      opened.lists_a_platform_twice = true;
    } else {
      opened.platforms.push_back({id, exports.clGetPlatformInfo});
    }
  }
  // The Khronos loader hands out extension functions by lookup only.
  const Lookup lookup = opened.platforms.empty() ? nullptr : exports.clGetExtensionFunctionAddress;
  for (const Function& function : kFunctions) {
    if (get(exports, function.id) != nullptr || function.is_core() || lookup == nullptr) continue;
    set(exports, function.id, own.unless_own(lookup(function.name())));
  }
}

// False if it is no OpenCL library at all, or if it throws.
bool examine(Implementation& opened, const Subject& subject, const OwnCode& own, Observer& observer) {
  for (const Fn id : kRequired) {
    if (get(opened.exports, id) != nullptr) continue;
    observer.found(subject, Verdict::lacks_function, Step::resolve, {{"function", function_of(id).name()}});
    return false;
  }
  // ocl-icd follows the variables in a privileged process too.
  opened.is_interposed = opened.is_interposed || !configured_layers(&os::variable).is_empty();
  if (!observer.survives_step(Step::list_platforms, subject, [&] { list_platforms(opened, own); })) {
    opened.platforms.clear();
    return false;
  }
  if (opened.platforms.empty()) {
    observer.found(subject, Verdict::library_without_platform, Step::list_platforms);
  } else {
    observer.found(subject, Verdict::ok);
  }
  return true;
}

// The first preloaded library that defines an OpenCL function, as simulators and tracers do, or empty.
std::string preloaded_opencl() {
  for (const std::string& name : os::preloaded_libraries()) {
    void* library = os::loaded_library(name);
    const auto is_defined = [&](const Function& function) {
      return os::library_symbol(library, function.name()) != nullptr;
    };
    if (library != nullptr && std::any_of(std::begin(kFunctions), std::end(kFunctions), is_defined)) return name;
  }
  return {};
}

// Binds each function as the dynamic linker would have, had the program linked the library.
void put_preloaded_first(Implementation& opened, const std::string& library, const OwnCode& own) {
  os::make_global(library);  // where a tracer looks for the next definition
  for (const Function& function : kFunctions) {
    void* first = own.unless_own(os::global_symbol(function.name()));
    if (first == nullptr || first == get(opened.exports, function.id)) continue;
    set(opened.exports, function.id, first);
    opened.is_interposed = true;
  }
}

bool examine_library(Implementation& opened, void* library, Subject subject, bool follows_preloaded, const OwnCode& own,
                     Observer& observer) {
  // Google's Pixel library exports these two in place of the cl* names.
  const auto enable = reinterpret_cast<void (*)()>(os::library_symbol(library, "enableOpenCL"));
  void* const load_pointer = os::library_symbol(library, "loadOpenCLPointer");
  const bool is_pixel = load_pointer != nullptr;
  if (is_pixel && enable != nullptr) enable();
  resolve_all(opened, is_pixel ? &by_pixel : &by_export, is_pixel ? load_pointer : library, own);
  if (follows_preloaded) put_preloaded_first(opened, subject.library, own);

  opened.origin = Origin::library;
  opened.has_opaque_handles = opened.has_opaque_handles || is_pixel;
  subject.file = opened.library = os::image_path(is_pixel ? load_pointer : get(opened.exports, Fn::clGetPlatformIDs));
  return examine(opened, subject, own, observer);
}

bool hides_handles(os::Family family) { return family == os::Family::apple || family == os::Family::android; }

}  // namespace

os::Lock platform_listing;

void open_library(Implementation& opened, const Search& search, const OwnCode& own, Observer& observer,
                  const os::Host& host) {
  std::vector<Subject> libraries = search.libraries;
  // The dynamic linker puts a preloaded library ahead of libclshim.so by itself. Calling it from there would loop.
  const bool heeds_preloaded = !libraries.empty() && !search.library_was_chosen && own.form != Form::shared;
  const std::string preloaded = heeds_preloaded ? preloaded_opencl() : "";
  if (!preloaded.empty())
    libraries.push_back({Subject::Kind::library, preloaded, preloaded});  // it may be a whole OpenCL

  std::vector<void*> seen;
  for (const Subject& candidate : libraries) {
    std::string error;
    void* library = nullptr;
    if (!observer.survives_step(Step::load, candidate, [&] { library = host.open(candidate.library, error); })) return;
    if (library == nullptr) {
      Finding failure = explain_failure(candidate, error, host);
      if (failure.subject.file.empty() && !search.library_was_chosen) failure.verdict = Verdict::absent;
      observer.on_finding(failure);
      continue;
    }
    if (std::find(seen.begin(), seen.end(), library) != seen.end()) continue;
    seen.push_back(library);

    const auto tried = std::make_unique<Implementation>();
    tried->has_opaque_handles = hides_handles(host.family);
    if (!examine_library(*tried, library, candidate, !preloaded.empty(), own, observer)) continue;
    if (!tried->platforms.empty() || opened.origin == Origin::none) opened = std::move(*tried);
    if (opened.platforms.empty()) continue;
    // Some drivers and plugins call the loader without linking it, so its symbols become global. Not any sooner, since
    // a driver that is being loaded would then get the loader's functions in its own table.
    if (!search.library_was_chosen) os::make_global(candidate.library);
    return;
  }
}

void open_resolver(Implementation& opened, Resolver resolver, const OwnCode& own, Observer& observer) {
  const Subject subject(Subject::Kind::resolver, "");
  observer.announce(Step::resolve, subject);
  resolve_all(opened, resolver.function, resolver.user_data, own);
  opened.has_opaque_handles = hides_handles(os::kFamily);
  if (examine(opened, subject, own, observer)) opened.origin = Origin::resolver;
}

}  // namespace clshim_core::library
