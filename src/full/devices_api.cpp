// Device IDs and the selector in the C API.
#include "choice/inventory.hpp"
#include "choice/product.hpp"
#include "choice/reasons.hpp"
#include "choice/selector.hpp"
#include "core/api/loader.hpp"
#include "core/api/slots.hpp"
#include "core/api/status.hpp"
#include "core/base/order.hpp"
#include "core/base/query.hpp"
#include "core/base/text.hpp"
#include "full/owned_text.hpp"
#include "os/host_state.hpp"

using namespace clshim_core;

namespace {

// A device as the program gets it, which is not the driver's own handle if a layer wraps that.
struct Shown {
  cl_device_id handle;
  const PlatformReport* platform;
  const DeviceReport* device;
};

std::vector<Shown> shown_devices() {
  const os::Uncancellable uncancellable;
  const choice::Inventory* const inventory = api::load() ? choice::inventory() : nullptr;
  if (inventory == nullptr) return {};
  std::vector<Shown> known;
  for (const PlatformReport& platform : inventory->report.platforms) {
    for (const DeviceReport& device : platform.devices) known.push_back({device.handle, &platform, &device});
  }
  std::vector<Shown> shown;
  const clshim_symbols& cl = api::symbols();
  for (cl_platform_id platform : query_handles<cl_platform_id>(cl.clGetPlatformIDs)) {
    for (cl_device_id handle :
         query_handles<cl_device_id>(cl.clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL})) {
      auto found = std::find_if(known.begin(), known.end(), [&](const Shown& one) { return one.handle == handle; });
      if (found == known.end()) {
        const std::string name = query_text(cl.clGetDeviceInfo, handle, CL_DEVICE_NAME);
        found = std::find_if(known.begin(), known.end(),
                             [&](const Shown& one) { return one.device->name == name && one.device->rank != kHidden; });
      }
      if (found == known.end()) continue;
      shown.push_back({handle, found->platform, found->device});
      known.erase(found);
    }
  }
  return shown;
}

// The shown devices, each as a platform of its own.
Report offered_devices() {
  Report offered;
  for (const Shown& shown : shown_devices()) {
    PlatformReport& alone = offered.platforms.emplace_back(*shown.platform);
    alone.devices = {*shown.device};
    alone.devices[0].handle = shown.handle;
  }
  return offered;
}

// GPUs come first. Among those the order of CLSHIM_DEVICES stands, and then a card's own driver is preferred.
void rank_without_selector(PlatformReport& alone) {
  DeviceReport& device = alone.devices[0];
  const Rank by_driver = choice::is_translation_layer(alone, device) ? 1 : 0;
  device.rank = device.is_gpu() ? std::min(2 * device.rank + by_driver, kHidden - 2) : kHidden - 1;
}

struct Picked {
  std::vector<cl_device_id> devices;  // the best first
  cl_int status;
  std::string why_none = {};
};

// A clause for each device that the guard hides, since that may be the one that was wanted.
std::string failed_devices() {
  std::string text;
  for (const PlatformReport& platform : choice::inventory()->report.platforms) {
    for (const DeviceReport& device : platform.devices) {
      if (device.has_failed()) text += concat({"; ", device.title(), " is hidden: ", choice::why_hidden(device)});
    }
  }
  return text;
}

Picked pick(std::string_view selector) {
  Report offered = offered_devices();
  if (offered.platforms.empty()) return {{}, CL_DEVICE_NOT_FOUND, api::summary()};
  if (selector.empty()) {
    std::for_each(offered.platforms.begin(), offered.platforms.end(), rank_without_selector);
  } else if (const auto fault = choice::rank_devices(offered, selector, {Subject::Kind::setting, "selector"})) {
    const cl_int status = fault->verdict == Verdict::malformed ? CL_INVALID_VALUE : CL_DEVICE_NOT_FOUND;
    return {{}, status, choice::why_nothing_is_picked(*fault) + failed_devices()};
  }

  std::vector<std::int64_t> ranks;
  for (const PlatformReport& alone : offered.platforms)
    ranks.push_back(static_cast<std::int64_t>(alone.devices[0].rank));
  const std::vector<std::size_t> order = ascending_order(ranks);
  Picked picked{{}, CL_SUCCESS};
  for (const std::size_t i : order) {
    const DeviceReport& device = offered.platforms[i].devices[0];
    if (device.rank != kHidden && device.is_usable()) picked.devices.push_back(device.handle);
  }
  if (!picked.devices.empty()) return picked;
  return {{}, CL_DEVICE_NOT_FOUND, choice::why_unusable(offered.platforms[order[0]].devices[0])};
}

}  // namespace

const char* clshim_device_id(cl_device_id device) try {
  for (const Shown& shown : shown_devices()) {
    if (shown.handle == device) return shown.device->id.c_str();
  }
  return "";
} catch (const std::exception&) {
  return "";
}

cl_device_id clshim_find_device(const char* id) try {
  const std::string wanted = lower_case(unquoted(id != nullptr ? id : ""));
  cl_device_id by_alias = nullptr;
  for (const Shown& shown : wanted.empty() ? std::vector<Shown>() : shown_devices()) {
    if (shown.device->id == wanted) return shown.handle;
    if (by_alias == nullptr && has_token(shown.device->aliases, wanted)) by_alias = shown.handle;
  }
  return by_alias;
} catch (const std::exception&) {
  return nullptr;
}

cl_int clshim_pick_devices(const char* selector, cl_uint room, cl_device_id* devices, cl_uint* count,
                           char** why_not) try {
  if (count != nullptr) *count = 0;
  if (why_not != nullptr) *why_not = nullptr;
  const Picked picked = pick(unquoted(selector != nullptr ? selector : ""));
  if (devices != nullptr)
    std::copy_n(picked.devices.begin(), std::min<std::size_t>(room, picked.devices.size()), devices);
  if (count != nullptr) *count = static_cast<cl_uint>(picked.devices.size());
  if (picked.status != CL_SUCCESS && why_not != nullptr) *why_not = full::text_for_caller(printable(picked.why_none));
  return picked.status;
} catch (const std::exception&) {
  return CL_OUT_OF_HOST_MEMORY;
}

cl_device_id clshim_pick_device(const char* selector, char** why_not) {
  cl_device_id best = nullptr;
  clshim_pick_devices(selector, 1, &best, nullptr, why_not);
  return best;
}
