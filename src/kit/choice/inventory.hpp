// The platforms and devices of a machine, with all that a selector can ask about.
#pragma once

#include <clshim/core.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/version.hpp"

namespace clshim_impl {

// A device's or a platform's place in the order that programs see: lower comes first.
using Rank = std::size_t;
inline constexpr Rank kHidden = INT32_MAX;

std::string title_of_device(std::string_view name, std::string_view product);

struct DeviceReport {
  bool is_usable() const { return is_available && !has_failed(); }
  bool has_failed() const { return !failure.empty(); }
  bool is_gpu() const { return (type & CL_DEVICE_TYPE_GPU) != 0; }
  // Such as "AMD Radeon RX 7900 XTX (gfx1100)".
  std::string title() const { return title_of_device(name, product); }

  std::string name;
  std::string product;  // empty where the name says it
  std::string vendor;
  std::string version;
  std::string driver_version;
  std::string extensions;
  std::string uuid;         // or empty
  std::string pci_address;  // likewise
  std::string failure;      // what it did wrong in its trial, such as "computes a wrong result"; or empty
  cl_device_type type = 0;
  cl_ulong memory = 0;
  Version api_version = kOldestVersion;
  bool has_images = false;
  bool shares_host_memory = false;
  bool is_available = false;
  cl_device_id handle = nullptr;  // in this process

  std::string id;
  std::string aliases;      // other words that stand for it, separated by spaces
  std::string id_anywhere;  // how its ID starts at any PCI address; empty unless it is the only one of its model
  Rank rank = 0;
  std::string refusal;    // why it is hidden, or empty
  bool is_named = false;  // by the selector that ranked it
};

struct FunctionReport {
  clshim_support level;
  std::string note;
};

struct PlatformReport {
  std::string name;
  std::string vendor;
  std::string version;
  std::string file;  // the driver's, or empty
  std::vector<DeviceReport> devices;
  cl_platform_id handle = nullptr;
  Rank rank = 0;

  // libclshim adds these for its reports.
  std::vector<FunctionReport> functions;  // in the order of the entry points
  std::int64_t seen_at = 0;               // seconds since 1970
};

struct Inventory {
  std::vector<PlatformReport> platforms;
};

// "gpu", "cpu", "accelerator" or "other". IDs hold it, so it never changes.
const char* type_word(cl_device_type type);

namespace choice {

using GetDeviceInfo = decltype(clshim_symbols::clGetDeviceInfo);

// Asks through `cl`. The IDs are left to assign_ids.
PlatformReport describe_platform(const clshim_symbols& cl, cl_platform_id id);

// That of this process, with IDs. It is made once, and is null where it cannot be made now.
const Inventory* inventory();

// A device that the program can see, with the handle that it gets. A layer may have wrapped the driver's own.
struct ShownDevice {
  cl_device_id handle;
  const PlatformReport* platform;
  const DeviceReport* device;
};
std::vector<ShownDevice> shown_devices();

}  // namespace choice
}  // namespace clshim_impl
