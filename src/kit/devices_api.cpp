// Device IDs and the selector in the C API.
#include <clshim/kit.h>

#include "kit/base.hpp"
#include "kit/devices.hpp"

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

// GPUs come first, and emulators last unless CLSHIM_DEVICES names them. Among GPUs the order of that variable stands,
// and then the better driver is preferred.
void rank_without_selector(PlatformReport& alone) {
  DeviceReport& device = alone.devices[0];
  const Rank by_driver = choice::rank_of_driver(alone, device);
  if (choice::is_emulator(device) && !device.is_named) {
    device.rank = kHidden - 1;
  } else {
    device.rank = device.is_gpu() ? std::min(choice::kDriverRanks * device.rank + by_driver, kHidden - 3) : kHidden - 2;
  }
}

struct Wish {
  std::string selector;
  clshim_device_check check;
  void* user_data;
  std::size_t most_devices;
};

struct Picked {
  std::vector<cl_device_id> devices;  // the best first
  cl_int status;
  std::string why_none = {};
};

// Those that the program cannot see count too, since one of them may be the one that was wanted.
std::string all_refusals(const Inventory& offered) {
  std::vector<std::string> refusals;
  for (const Inventory* inventory : {&offered, choice::inventory()}) {
    for (const PlatformReport& platform : inventory->platforms) {
      for (const DeviceReport& device : platform.devices) {
        if (!device.refusal.empty()) refusals.push_back(choice::describe_with_refusal(device));
      }
    }
  }
  return join(refusals, "; ");
}

// Null if the device will do.
const char* last_objection(const DeviceReport& device, const Wish& wish) {
  if (!device.is_usable()) return "it is not available";
  return wish.check != nullptr ? wish.check(device.handle, wish.user_data) : nullptr;
}

std::string describe_malformed(const std::string& selector, const choice::SelectorFault& fault) {
  return concat({"the selector is \"", selector, "\"; expected ", choice::kExpectedTerm, " in place of \"",
                 fault.malformed_term.value_or(""), "\"; the devices are ", fault.devices});
}

Picked match(cl_device_id device, const std::string& selector) {
  Inventory offered = offered_devices();
  const auto fault = choice::rank_devices(offered, {selector});
  if (fault && fault->malformed_term) return {{}, CL_INVALID_VALUE, describe_malformed(selector, *fault)};
  for (const PlatformReport& alone : offered.platforms) {
    const DeviceReport& one = alone.devices[0];
    if (one.handle == device) return {{}, one.refusal.empty() ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, one.refusal};
  }
  return {{}, CL_INVALID_DEVICE, "it is not among the devices that clGetDeviceIDs lists"};
}

Picked pick(const Wish& wish) {
  Inventory offered = offered_devices();
  if (offered.platforms.empty()) return {{}, CL_DEVICE_NOT_FOUND, clshim_status_text()};
  if (wish.selector.empty()) {
    std::for_each(offered.platforms.begin(), offered.platforms.end(), rank_without_selector);
  } else if (const auto fault = choice::rank_devices(offered, {wish.selector}); fault && fault->malformed_term) {
    return {{}, CL_INVALID_VALUE, describe_malformed(wish.selector, *fault)};
  }

  std::vector<std::int64_t> ranks;
  for (const PlatformReport& alone : offered.platforms) {
    ranks.push_back(static_cast<std::int64_t>(alone.devices[0].rank));
  }
  Picked picked{{}, CL_SUCCESS};
  for (const std::size_t i : ascending_order(ranks)) {
    DeviceReport& device = offered.platforms[i].devices[0];
    if (device.rank == kHidden || picked.devices.size() == wish.most_devices) break;
    if (const char* objection = last_objection(device, wish)) {
      device.refusal = *objection != '\0' ? objection : "the application refuses it";
    } else {
      picked.devices.push_back(device.handle);
    }
  }
  if (!picked.devices.empty()) return picked;
  const std::string wanted = wish.selector.empty() ? "" : concat({" \"", wish.selector, "\""});
  return {{}, CL_DEVICE_NOT_FOUND, concat({"no device matches", wanted, " among ", all_refusals(offered)})};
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
  cl_device_id found = nullptr;
  auto best = choice::IdMatch::none;
  for (const ShownDevice& shown : wanted.empty() ? std::vector<ShownDevice>() : shown_devices()) {
    const choice::IdMatch match = choice::match_id(wanted, *shown.device);
    if (match > best) found = shown.handle;
    best = std::max(best, match);
  }
  return found;
} catch (const std::exception&) {
  note_caught_exception();
  return nullptr;
}

cl_int clshim_pick_devices_if(const char* selector, clshim_device_check check, void* user_data, cl_uint room,
                              cl_device_id* devices, cl_uint* count, char** why_not) try {
  if (count != nullptr) *count = 0;
  if (why_not != nullptr) *why_not = nullptr;
  const std::size_t most_devices = count != nullptr ? SIZE_MAX : std::max(room, 1U);
  const Picked picked =
      pick({std::string(unquoted(selector != nullptr ? selector : "")), check, user_data, most_devices});
  if (devices != nullptr)
    std::copy_n(picked.devices.begin(), std::min<std::size_t>(room, picked.devices.size()), devices);
  if (count != nullptr) *count = static_cast<cl_uint>(picked.devices.size());
  if (picked.status != CL_SUCCESS && why_not != nullptr) *why_not = text_for_caller(printable(picked.why_none));
  return picked.status;
} catch (const std::exception&) {
  note_caught_exception();
  return CL_OUT_OF_HOST_MEMORY;
}

cl_int clshim_pick_devices(const char* selector, cl_uint room, cl_device_id* devices, cl_uint* count, char** why_not) {
  return clshim_pick_devices_if(selector, nullptr, nullptr, room, devices, count, why_not);
}

cl_device_id clshim_pick_device(const char* selector, char** why_not) {
  cl_device_id best = nullptr;
  clshim_pick_devices(selector, 1, &best, nullptr, why_not);
  return best;
}

cl_int clshim_match_device(cl_device_id device, const char* selector, char** why_not) try {
  if (why_not != nullptr) *why_not = nullptr;
  const Picked picked = match(device, std::string(unquoted(selector != nullptr ? selector : "")));
  if (picked.status != CL_SUCCESS && why_not != nullptr) *why_not = text_for_caller(printable(picked.why_none));
  return picked.status;
} catch (const std::exception&) {
  note_caught_exception();
  return CL_OUT_OF_HOST_MEMORY;
}
