// The devices of a machine, their IDs, and choosing among them.
#pragma once

#include <clshim/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base.hpp"

namespace clshim_impl {

// ---- The inventory ----
// The platforms and devices of a machine, with all that a selector can ask about.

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
  unsigned added_queries = 0;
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

// The devices of this process, with their IDs. It is made once, and is null where it cannot be made now.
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

namespace clshim_impl::choice {

// ---- IDs ----
// What tells a device from the others, and stays.

// Asks for the UUID and the PCI address, where the device's extensions offer them.
void ask_for_addresses(GetDeviceInfo get_info, DeviceReport& device);

// Applications store IDs, so every ID that this has ever given for a device must go on finding it.
void assign_ids(Inventory& inventory);

// From the worst to the best.
enum class IdMatch { none, moved, alias, exact };
IdMatch match_id(std::string_view id, const DeviceReport& device);

// ---- Names ----
// Whether what a person has typed is part of a name.

// Case, spaces, dashes and trademark signs do not matter: "intel arc a770" is in "Intel(R) Arc(TM) A770 Graphics".
// Text with a number in it means a model, so it must be whole: "rx570" is not in "RX 5700", nor "a10" in "A10G".
bool is_in_name(std::string_view typed, std::string_view name);

// The same, where any text must be whole: "neo" is in "OpenCL 3.0 NEO", and not in "Neoverse".
bool is_whole_in_name(std::string_view typed, std::string_view name);

// ---- Products ----
// What people know a device as, where its driver's own strings say something else.

// The name on the box, if the device's own name lacks it. Otherwise it is empty.
std::string ask_for_product(GetDeviceInfo get_info, const DeviceReport& device);

// Among GPUs, a driver below OpenCL 1.2 comes last. Otherwise a card's own driver comes before one that translates.
inline constexpr Rank kDriverRanks = 4;
Rank rank_of_driver(const PlatformReport& platform, const DeviceReport& device);

// Whether it only imitates a GPU or an accelerator on the processor.
bool is_emulator(const DeviceReport& device);

// Whether it is a GPU inside the processor, or one that says that it shares the host's memory.
bool is_integrated(const DeviceReport& device);

// The text that starts with the driver's release, in the numbering that `wanted` uses. Empty if it has none.
std::string_view release_of(const DeviceReport& device, std::string_view wanted);

// ---- Comparisons ----
// The conditions of a selector that compare, such as driver<470.57, memory>=512M and has=images.

inline bool is_comparison(std::string_view condition) {
  return condition.find_first_of("<>=") != std::string_view::npos;
}

// `comparison` is in lower case. The result is nothing if it is malformed, whatever the device.
std::optional<bool> comparison_holds(std::string_view comparison, const DeviceReport& device);

// What the device has for the comparison's property, such as "256 MiB". Empty for has=.
std::string own_value(std::string_view comparison, const DeviceReport& device);

// ---- Selectors ----
// The language of CLSHIM_DEVICES and of clshim_pick_device. docs/devices.md describes it.

inline constexpr char kExpectedTerm[] = "a term such as gpu, -intel, has=images, memory>=512M or nvidia&driver<470";

// The first term that cannot be read, if there is one.
std::optional<std::string> malformed_term(std::string_view selector);

struct Selector {
  std::string text;
  std::string setting = "the selector";  // what a refusal calls it
};

// Why a selector gives no device.
struct SelectorFault {
  std::optional<std::string> malformed_term;  // without one, it is sound and matches nothing
  std::string devices;                        // those that there are, each with its ID and its refusal
};

// Sets each device's rank, and the refusal of those that it hides. `wanted` chooses among the devices that `allowed`
// gives, and lifts an exclusion there only by naming the device exactly. If it is malformed, nothing changes.
std::optional<SelectorFault> rank_devices(Inventory& inventory, const Selector& wanted, const Selector& allowed = {});

// Such as "Tesla T4 (ID nvidia-gpu-5f3a9c21): the selector asks for cpu (it is of the type gpu)".
std::string describe_with_refusal(const DeviceReport& device);

}  // namespace clshim_impl::choice
