// What an ICD loader does, for where clshim is one itself.
#include "app/drivers/open.hpp"

namespace clshim_impl::drivers {
namespace {

// ---- Drivers ----

using core::FoundPlatform;
using core::null_if_ours;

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
    void* const address = null_if_ours(function.id, platform.icd2_lookup(platform.id, function.name()));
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
        std::find_if(addresses.begin(), addresses.end(), [&](void* one) { return null_if_ours(id, one) != nullptr; });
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
  if (null_if_ours(id, entry) != nullptr && entry != get(other_loader, id)) return entry;
  void* const exported = null_if_ours(id, os::library_symbol(platform.driver, function_of(id).name()));
  const core::Text driver_file = os::file_holding(reinterpret_cast<void*>(platform.lookup));
  return std::string_view(os::file_holding(exported)) == std::string_view(driver_file) ? exported : nullptr;
}

}  // namespace

std::vector<DirectPlatform> open_directly(const std::vector<Subject>& drivers, Observer& observer) {
  std::vector<DirectPlatform> all;
  for (const Subject& candidate : drivers) {
    void* const library = open_with_dependencies(candidate, observer);
    if (library == nullptr) continue;
    const auto exported = [&](Fn id) { return null_if_ours(id, os::library_symbol(library, function_of(id).name())); };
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

// ---- Layers ----

struct _cl_icd_dispatch;  // NOLINT(bugprone-reserved-identifier): the Khronos name

namespace clshim_impl::drivers {
namespace {

constexpr cl_uint kApiVersionQuery = 0x4240;
constexpr cl_uint kApiVersion = 100;

using Table = _cl_icd_dispatch;
using GetInfo = cl_int(CL_API_CALL*)(cl_uint, size_t, void*, size_t*);
using Init = cl_int(CL_API_CALL*)(cl_uint, const Table*, cl_uint*, const Table**);
using InitWithProperties = cl_int(CL_API_CALL*)(cl_uint, const Table*, cl_uint*, const Table**, const cl_ulong*);

// With the library that each names.
std::vector<Subject> layers_to_open(Observer& observer) {
  std::vector<Subject> layers;
  const auto add = [&](std::string_view name, std::string_view library) {
    layers.push_back({Subject::Kind::layer, name, library});
  };
  for (const os::RegistryEntry& entry : os::registry_layers()) add(entry.key, entry.library);
  const std::string chosen = os::trusted_variable("OPENCL_LAYER_PATH");
  const std::vector<std::string> paths = sorted(os::list_folder(chosen.empty() ? os::kLayerFolder : chosen));
  for (const std::string& path : paths) {
    if (!ends_with(path, ".lay")) continue;
    const IcdFile file = read_icd_file(path);
    if (file.library.empty()) observer.found({Subject::Kind::layer, path}, file.verdict, Step::read);
    if (!file.library.empty()) add(path, file.library);
  }
  for (const std::string& library : split_list(os::trusted_variable("OPENCL_LAYERS"), os::kListSeparator))
    add(library, library);
  return layers;
}

}  // namespace

std::vector<Layer> open_layers(Observer& observer) {
  std::vector<Layer> layers;
  for (const Subject& subject : layers_to_open(observer)) {
    observer.announce(Step::load, subject);
    std::string error;
    void* library = os::open_driver(subject.library, error);
    if (library == nullptr) {
      observer.on_finding(explain_failure(subject, error, &os::driver_files));
      continue;
    }
    // The older function is preferred. A layer that the newer one starts expects a call at exit, and we make none.
    void* const old_init = os::library_symbol(library, "clInitLayer");
    void* const init = old_init != nullptr ? old_init : os::library_symbol(library, "clInitLayerWithProperties");
    const auto get_info = reinterpret_cast<GetInfo>(os::library_symbol(library, "clGetLayerInfo"));
    if (init == nullptr || get_info == nullptr || query_value<cl_uint>(get_info, kApiVersionQuery) != kApiVersion) {
      observer.found(subject, Verdict::not_a_layer, Step::resolve);
    } else if (std::none_of(layers.begin(), layers.end(), [&](const Layer& known) { return known.init == init; })) {
      layers.push_back({subject, init, old_init == nullptr});
    }
  }
  return layers;
}

bool stack_layers(const std::vector<Layer>& layers, clshim_symbols& functions, Observer& observer) {
  bool has_any = false;
  for (const Layer& layer : layers) {
    auto* const below = new void*[kSlotCount]();  // the layer keeps it
    for (const Function& function : kFunctions) below[function.slot] = get(functions, function.id);
    cl_uint count = 0;
    const auto* const target = reinterpret_cast<const Table*>(below);
    const Table* table = nullptr;
    const cl_int status =
        layer.takes_properties
            ? reinterpret_cast<InitWithProperties>(layer.init)(kSlotCount, target, &count, &table, nullptr)
            : reinterpret_cast<Init>(layer.init)(kSlotCount, target, &count, &table);
    const auto* const own = reinterpret_cast<void* const*>(table);
    if (status != CL_SUCCESS || own == nullptr) {
      delete[] below;
      observer.found(layer.subject, Verdict::layer_failed, Step::start, {{"code", decimal(status)}});
      continue;
    }
    for (const Function& function : kFunctions) {
      if (function.slot < count && own[function.slot] != nullptr) set(functions, function.id, own[function.slot]);
    }
    observer.found(layer.subject, Verdict::ok);
    has_any = true;
  }
  return has_any;
}

namespace {

// ---- Lookups ----

// cl_loader_info
cl_int CL_API_CALL get_loader_info(cl_uint name, size_t room, void* value, size_t* size) {
  constexpr const char* kAnswers[] = {"OpenCL 3.1", CLSHIM_VERSION, "clshim", "The clshim authors"};
  return name >= 1 && name <= std::size(kAnswers) ? Reply{room, value, size}.text(kAnswers[name - 1])
                                                  : CL_INVALID_VALUE;
}

template <Fn F, class... Platform>
void* look_up_as_loader(const char* name, Platform... platform) {
  if (name == nullptr) return nullptr;
  if (std::string_view(name) == core::kLoaderInfo) return reinterpret_cast<void*>(&get_loader_info);
  // With clIcdSetPlatformDispatchDataKHR, a caller could take a driver away from the system's loader.
  if (starts_with(name, "clIcd") && core::loaded().source.is_direct()) return nullptr;
  return reinterpret_cast<Pointer<F>>(core::best_route(F))(platform..., name);
}

void* CL_API_CALL look_up_anywhere(const char* name) {
  return look_up_as_loader<Fn::clGetExtensionFunctionAddress>(name);
}

void* CL_API_CALL look_up_on_platform(cl_platform_id platform, const char* name) {
  return look_up_as_loader<Fn::clGetExtensionFunctionAddressForPlatform>(name, platform);
}

}  // namespace

void* as_loader_itself(Fn id, void* route) {
  if (!core::loaded().source.is_direct() && kForm != Form::drop_in) return route;
  if (id == Fn::clGetExtensionFunctionAddress) return reinterpret_cast<void*>(&look_up_anywhere);
  return id == Fn::clGetExtensionFunctionAddressForPlatform ? reinterpret_cast<void*>(&look_up_on_platform) : route;
}

}  // namespace clshim_impl::drivers
