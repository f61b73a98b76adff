
// Opening the system's OpenCL library, or asking the application's resolver. Neither asks a platform for its devices.
#include "core/loading.hpp"

#if UINTPTR_MAX > UINT32_MAX
#define CLSHIM_LIB "/lib64"
#else
#define CLSHIM_LIB "/lib"
#endif
#define CLSHIM_ANDROID_FILES(root) \
  root CLSHIM_LIB "/libOpenCL.so\0" root CLSHIM_LIB "/egl/libGLES_mali.so\0" root CLSHIM_LIB "/libPVROCL.so\0"

namespace clshim_impl::core {
namespace {

constexpr bool kHasOpaqueHandles = os::kFamily != os::Family::unix_like && os::kFamily != os::Family::windows;

// Those of the library that was last asked for its platforms.
clshim_symbols latest_exports;

// Without these nothing can be found out. Any other gap becomes a fallback or an error.
constexpr Fn kRequired[] = {Fn::clGetPlatformIDs, Fn::clGetPlatformInfo, Fn::clGetDeviceIDs, Fn::clGetDeviceInfo};

void resolve_exports(Source& source, FunctionRef<void*(const char* name)> resolve) {
  for (const Function& function : kFunctions) {
    set(source.exports, function.id, null_if_ours(function.id, resolve(function.name())));
  }
}

void identify_loader(Source& source) {
  enum : cl_uint { kVersion = 2, kName, kVendor };
  using GetInfo = cl_int(CL_API_CALL*)(cl_uint, size_t, void*, size_t*);
  const Lookup lookup = source.exports.clGetExtensionFunctionAddress;
  if (lookup == nullptr) return;
  const auto get_info = reinterpret_cast<GetInfo>(lookup(kLoaderInfo));
  const bool is_drop_in = std::string_view(query_text(get_info, kName)) == "clshim";
  const bool is_ocl_icd = std::string_view(query_text(get_info, kVendor)) == "OCL Icd free software";
  const Text version = query_text(get_info, kVersion);
  const bool is_up_to_2_3_4 = std::string_view(version).size() == 5 && std::string_view(version) <= "2.3.4";
  source.follows_ocl_icd = is_drop_in || is_ocl_icd;
  source.shuts_down_at_exit = !is_drop_in && !(is_ocl_icd && is_up_to_2_3_4);

  if (void* unwrapped = is_drop_in && hooks() != nullptr ? lookup(kUnwrappedResolver) : nullptr) {
    resolve_exports(source,
                    [&](const char* name) { return reinterpret_cast<clshim_resolver>(unwrapped)(name, nullptr); });
  }
}

void list_platforms(Source& source) {
  identify_loader(source);
  for (cl_platform_id id : query_handles<cl_platform_id>(source.exports.clGetPlatformIDs)) {
    const auto is_same = [&](const FoundPlatform& known) { return known.id == id; };
    if (std::any_of(source.platforms.begin(), source.platforms.end(), is_same)) {
      source.lists_a_platform_twice = true;
    } else {
      source.platforms.add({id, source.exports.clGetPlatformInfo});
    }
  }
  // The Khronos loader hands out extension functions by lookup only.
  const Lookup lookup = source.exports.clGetExtensionFunctionAddress;
  if (lookup == nullptr || source.platforms.is_empty()) return;
  for (const Function& function : kFunctions) {
    if (function.is_core() || get(source.exports, function.id) != nullptr) continue;
    set(source.exports, function.id, null_if_ours(function.id, lookup(function.name())));
  }
}

// False if it is no OpenCL library at all, or if the listing was cut short.
bool check_and_list_platforms(Source& source, const char* name, LoadingSteps& steps) {
  for (const Fn id : kRequired) {
    if (get(source.exports, id) != nullptr) continue;
    steps.on_outcome(name, source.file.c_str(), LibraryOutcome::lacks_function, function_of(id).name());
    return false;
  }
  source.is_behind_layer = source.is_behind_layer || has_layers();
  for (const Function& function : kFunctions) set(latest_exports, function.id, get(source.exports, function.id));
  if (!steps.take_step(LoadingStep::list_platforms, name, [&] { list_platforms(source); })) {
    source.platforms = {};
    return false;
  }
  steps.on_outcome(name, source.file.c_str(),
                   source.platforms.is_empty() ? LibraryOutcome::no_platform : LibraryOutcome::ok, "");
  return true;
}

// Google's Pixel library exports these two in place of the cl* names.
constexpr char kPixelEnable[] = "enableOpenCL";
constexpr char kPixelLookup[] = "loadOpenCLPointer";

void take_exports(Source& source, void* library) {
  void* const pixel_lookup = os::library_symbol(library, kPixelLookup);
  if (pixel_lookup != nullptr) {
    if (void* enable = os::library_symbol(library, kPixelEnable)) reinterpret_cast<void (*)()>(enable)();
    source.has_opaque_handles = true;
  }
  const auto find = pixel_lookup != nullptr ? &function_in_library : &os::library_symbol;
  resolve_exports(source, [&](const char* name) { return find(library, name); });
  source.origin = Origin::library;
  source.library = library;
  source.file = os::file_holding(pixel_lookup != nullptr ? pixel_lookup : get(source.exports, Fn::clGetPlatformIDs));
}

// Binds each function as the dynamic linker would have, had the program linked the library.
void put_preloaded_first(Source& source, const char* library) {
  os::make_global(library);  // where a tracer looks for the next definition
  for (const Function& function : kFunctions) {
    void* const first = null_if_ours(function.id, os::global_symbol(function.name()));
    if (first == nullptr || first == get(source.exports, function.id)) continue;
    set(source.exports, function.id, first);
    source.is_behind_layer = true;
    if (function.id == Fn::clGetPlatformIDs) source.file = os::file_holding(first);
  }
}

}  // namespace

void* function_of_latest_library(Fn id) { return get(latest_exports, id); }

void* function_in_library(void* library, const char* name) {
  const auto pixel_lookup = reinterpret_cast<void* (*)(const char*)>(os::library_symbol(library, kPixelLookup));
  return pixel_lookup != nullptr ? pixel_lookup(name) : os::library_symbol(library, name);
}

Text preloaded_opencl() {
  for (Text& name : os::preloaded_libraries()) {
    void* const library = os::loaded_library(name.c_str());
    const auto is_defined = [&](const Function& function) { return os::library_symbol(library, function.name()); };
    if (library != nullptr && std::any_of(std::begin(kFunctions), std::end(kFunctions), is_defined)) {
      return std::move(name);
    }
  }
  return {};
}

bool has_layers() { return !os::read_variable("OPENCL_LAYERS").is_empty() || os::has_registered_layer(); }

const char* default_library_names(os::Family family) {
  switch (family) {
    case os::Family::apple:
      return "/System/Library/Frameworks/OpenCL.framework/OpenCL\0"
             "/System/Library/Frameworks/OpenCL.framework/Versions/Current/OpenCL\0";
    case os::Family::windows:
      return "OpenCL.dll\0";
    case os::Family::android:
      return "libOpenCL.so\0libOpenCL-pixel.so\0libOpenCL-car.so\0libGLES_mali.so\0libmali.so\0"  //
          CLSHIM_ANDROID_FILES("/vendor") CLSHIM_ANDROID_FILES("/system/vendor") CLSHIM_ANDROID_FILES("/system");
    case os::Family::harmony:
      return "/vendor/lib64/chipsetsdk/libhvgr_v200.so\0/vendor/lib64/chipsetsdk/libGLES_mali.so\0"
             "/system/lib64/libGLES_mali.so\0libGLES_mali.so\0/vendor/lib64/chipsetsdk/libEGI_imp1.so\0";
    default:
      return "libOpenCL.so.1\0libOpenCL.so\0";  // the second exists only with development packages
  }
}

List<Text> default_libraries() {
  List<Text> names;
  for (const char* name = default_library_names(os::kFamily); *name != '\0'; name = next_packed(name)) {
    names.add(Text({name}));
  }
  if (Text systems_own = os::systems_own_library(); !systems_own.is_empty()) names.add(std::move(systems_own));
  return names;
}

void open_library(Source& source, Search search, LoadingSteps& steps) {
  const bool heeds_preloaded = search.lets_preloaded_come_first && !search.is_explicit && !search.libraries.is_empty();
  const Text preloaded = heeds_preloaded ? preloaded_opencl() : Text();
  if (!preloaded.is_empty()) search.libraries.add(preloaded.copy());  // it may be a whole OpenCL

  List<void*> already_tried;
  for (const Text& listed : search.libraries) {
    const char* const name = listed.c_str();
    Text error;
    const bool was_loaded = os::is_in_shared_object() && os::loaded_library(name) != nullptr;
    void* library = nullptr;
    if (!steps.take_step(LoadingStep::load, name, [&] { library = os::open_library(name, error); })) return;
    if (library == nullptr) steps.on_outcome(name, "", LibraryOutcome::not_opened, error.c_str());
    if (library == nullptr || already_tried.contains(library)) continue;
    already_tried.add(library);

    const Owned<Source> candidate = make<Source>();
    if (candidate == nullptr) return;
    candidate->has_opaque_handles = kHasOpaqueHandles;
    candidate->was_loaded_by_others = was_loaded;
    take_exports(*candidate, library);
    if (!preloaded.is_empty()) put_preloaded_first(*candidate, name);
    if (!check_and_list_platforms(*candidate, name, steps)) continue;
    if (source.origin == Origin::none || !candidate->platforms.is_empty()) source = std::move(*candidate);
    if (source.platforms.is_empty()) continue;

    // Some drivers and plugins call the loader without linking it, so its symbols become global where linking would
    // have made them so. Not any sooner, since a driver that is being loaded would then get them in its own table.
    if (!search.is_explicit && os::is_own_code_global()) os::make_global(name);
    return;
  }
}

void open_resolver(Source& source, Resolver resolver, LoadingSteps& steps) {
  resolve_exports(source, [&](const char* name) { return resolver.function(name, resolver.user_data); });
  source.has_opaque_handles = kHasOpaqueHandles;
  if (check_and_list_platforms(source, "", steps)) source.origin = Origin::resolver;
}

}  // namespace clshim_impl::core
