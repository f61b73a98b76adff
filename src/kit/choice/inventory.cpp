#include "kit/choice/inventory.hpp"

#include "core/hooks.hpp"
#include "core/owner.hpp"
#include "kit/choice/identity.hpp"
#include "kit/choice/product.hpp"
#include "kit/opencl.hpp"
#include "kit/os/files.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl {

std::string title_of_device(std::string_view name, std::string_view product) {
  if (product.empty()) return concat({name});
  return contains(product, name) ? concat({product}) : concat({product, " (", name, ")"});
}

const char* type_word(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

namespace choice {
namespace {

std::atomic<const Inventory*> kept_inventory{nullptr};

// The lowest of what the platform and the device report, which a quirk does not raise, and of max_version.
Version api_version_of(const core::Platform& platform, const std::string& reported) {
  const Version taken = core::version_of_device(platform, reported);
  const Version of_device = parse_reported_version(reported).value_or(platform.version);
  const Version of_platform = parse_reported_version(platform.reported_version).value_or(taken);
  return std::min(platform.settings.max, platform.settings.assumed != 0 ? taken : std::min(of_device, of_platform));
}

void describe_device(GetDeviceInfo get_info, cl_device_id id, DeviceReport& device) {
  device.handle = id;
  device.name = query_text(get_info, id, CL_DEVICE_NAME);
  device.vendor = query_text(get_info, id, CL_DEVICE_VENDOR);
  device.version = query_text(get_info, id, CL_DEVICE_VERSION);
  device.driver_version = query_text(get_info, id, CL_DRIVER_VERSION);
  device.extensions = query_text(get_info, id, CL_DEVICE_EXTENSIONS);
  device.type = query_value<cl_device_type>(get_info, id, CL_DEVICE_TYPE);
  device.memory = query_value<cl_ulong>(get_info, id, CL_DEVICE_GLOBAL_MEM_SIZE);
  device.has_images = query_value<cl_bool>(get_info, id, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;
  device.shares_host_memory = query_value<cl_bool>(get_info, id, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  device.is_available = is_device_available(get_info, id);
  device.product = ask_for_product(get_info, device);
  ask_for_addresses(get_info, device);
}

std::vector<cl_device_id> devices_of(const clshim_symbols& cl, cl_platform_id platform) {
  return query_handles<cl_device_id>(cl.clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL});
}

}  // namespace

PlatformReport describe_platform(const clshim_symbols& cl, cl_platform_id id) {
  const core::Platform& known = *core::find_platform(id);
  PlatformReport platform;
  platform.handle = id;
  platform.name = known.name;
  platform.version = known.reported_version;
  platform.vendor = query_text(get<Fn::clGetPlatformInfo>(cl), id, CL_PLATFORM_VENDOR);
  platform.file = os::real_path(core::file_of_driver(known).c_str());
  for (cl_device_id handle : devices_of(cl, id)) {
    DeviceReport& device = platform.devices.emplace_back();
    describe_device(get<Fn::clGetDeviceInfo>(cl), handle, device);
    device.api_version = api_version_of(known, device.version);
  }
  return platform;
}

const Inventory* inventory() {
  if (core::hooks() != nullptr) return core::hooks()->inventory();
  if (const Inventory* known = kept_inventory) return known;
  const clshim_status status = clshim_get_status();
  if (status == CLSHIM_STATUS_LOADING || status == CLSHIM_STATUS_FAILED) return nullptr;

  auto made = std::make_unique<Inventory>();
  for (cl_platform_id id : query_handles<cl_platform_id>(opencl().clGetPlatformIDs)) {
    if (core::find_platform(id) != nullptr) made->platforms.push_back(describe_platform(opencl(), id));
  }
  assign_ids(*made);
  const Inventory* sooner = nullptr;
  return kept_inventory.compare_exchange_strong(sooner, made.get()) ? made.release() : sooner;
}

std::vector<ShownDevice> shown_devices() {
  const os::Uncancellable uncancellable;
  const Inventory* const all = inventory();
  if (all == nullptr) return {};
  std::vector<ShownDevice> unmatched;
  for (const PlatformReport& platform : all->platforms) {
    for (const DeviceReport& device : platform.devices) unmatched.push_back({device.handle, &platform, &device});
  }
  std::vector<ShownDevice> shown;
  for (cl_platform_id platform : query_handles<cl_platform_id>(opencl().clGetPlatformIDs)) {
    for (cl_device_id handle : devices_of(opencl(), platform)) {
      const auto has_handle = [&](const ShownDevice& one) { return one.handle == handle; };
      auto found = std::find_if(unmatched.begin(), unmatched.end(), has_handle);
      if (found == unmatched.end()) {
        const std::string name = query_text(opencl().clGetDeviceInfo, handle, CL_DEVICE_NAME);
        const auto has_name = [&](const ShownDevice& one) {
          return one.device->name == name && one.device->rank != kHidden;
        };
        found = std::find_if(unmatched.begin(), unmatched.end(), has_name);
      }
      if (found == unmatched.end()) continue;
      shown.push_back({handle, found->platform, found->device});
      unmatched.erase(found);
    }
  }
  return shown;
}

}  // namespace choice
}  // namespace clshim_impl
