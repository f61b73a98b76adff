#include "app/drivers/layers.hpp"

#include "app/drivers/icd_file.hpp"
#include "app/drivers/open_failure.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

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
  std::vector<std::string> paths = os::list_folder(chosen.empty() ? os::kLayerFolder : chosen);
  std::sort(paths.begin(), paths.end());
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

}  // namespace clshim_impl::drivers
