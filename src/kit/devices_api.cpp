// Device IDs and the selector in the C API.
#include <clshim/kit.h>

#include "kit/choice/product.hpp"
#include "kit/choice/selector.hpp"
#include "kit/exceptions.hpp"
#include "kit/order.hpp"
#include "kit/owned_text.hpp"
#include "kit/strings.hpp"

using namespace clshim_impl;

namespace {

using choice::shown_devices;
using choice::ShownDevice;

// The shown devices, each as a platform of its own.
Inventory offered_devices() {
  Inventory offered;
  for (const ShownDevice& shown : shown_devices()) {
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
  for (const PlatformReport& platform : choice::inventory()->platforms) {
    for (const DeviceReport& device : platform.devices) {
      if (device.has_failed())
        text += concat({"; ", device.title(), " is hidden: in its trial, the driver ", device.failure});
    }
  }
  return text;
}

Picked nothing_picked(std::string_view selector, const choice::SelectorFault& fault) {
  if (!fault.malformed_term) {
    return {{},
            CL_DEVICE_NOT_FOUND,
            concat({"no device matches \"", selector, "\" among ", fault.devices, failed_devices()})};
  }
  return {{},
          CL_INVALID_VALUE,
          concat({"the selector is \"", selector, "\"; expected ", choice::kExpectedTerm, " in place of \"",
                  *fault.malformed_term, "\"; the devices are ", fault.devices})};
}

Picked pick(std::string_view selector) {
  Inventory offered = offered_devices();
  if (offered.platforms.empty()) return {{}, CL_DEVICE_NOT_FOUND, clshim_status_text()};
  if (selector.empty()) {
    std::for_each(offered.platforms.begin(), offered.platforms.end(), rank_without_selector);
  } else if (const auto fault = choice::rank_devices(offered, selector)) {
    return nothing_picked(selector, *fault);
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
  return {{},
          CL_DEVICE_NOT_FOUND,
          concat({"the best match, ", offered.platforms[order[0]].devices[0].title(), ", is not available"})};
}

}  // namespace

const char* clshim_device_id(cl_device_id device) try {
  for (const ShownDevice& shown : shown_devices()) {
    if (shown.handle == device) return shown.device->id.c_str();
  }
  return "";
} catch (const std::exception&) {
  note_caught_exception();
  return "";
}

cl_device_id clshim_find_device(const char* id) try {
  const std::string wanted = lower_case(unquoted(id != nullptr ? id : ""));
  cl_device_id by_alias = nullptr;
  for (const ShownDevice& shown : wanted.empty() ? std::vector<ShownDevice>() : shown_devices()) {
    if (shown.device->id == wanted) return shown.handle;
    if (by_alias == nullptr && has_token(shown.device->aliases, wanted)) by_alias = shown.handle;
  }
  return by_alias;
} catch (const std::exception&) {
  note_caught_exception();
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
  if (picked.status != CL_SUCCESS && why_not != nullptr) *why_not = text_for_caller(printable(picked.why_none));
  return picked.status;
} catch (const std::exception&) {
  note_caught_exception();
  return CL_OUT_OF_HOST_MEMORY;
}

cl_device_id clshim_pick_device(const char* selector, char** why_not) {
  cl_device_id best = nullptr;
  clshim_pick_devices(selector, 1, &best, nullptr, why_not);
  return best;
}
