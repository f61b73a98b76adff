// What loading, or a trial of it, found. The public clshim_report is this, put into words.
#pragma once

#include <cstdint>

#include "core/base/conclusion.hpp"
#include "core/base/support.hpp"
#include "core/base/version.hpp"

namespace clshim_core {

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

  // From choice::arrange.
  std::string id;
  std::string aliases;  // other words that stand for it, separated by spaces
  Rank rank = 0;
  std::string excluding_term;
};

struct PlatformReport {
  std::string name;
  std::string vendor;
  std::string version;
  std::string file;  // the driver's, or empty
  std::vector<DeviceReport> devices;
  std::vector<Support> functions;  // in the order of kFunctions
  std::int64_t seen_at = 0;        // seconds since 1970
  cl_platform_id handle = nullptr;
  Rank rank = 0;
};

struct Report {
  Origin origin = Origin::none;
  std::string library;
  std::vector<Finding> findings;
  std::vector<PlatformReport> platforms;
};

// "gpu", "cpu", "accelerator" or "other". IDs hold it, so it never changes.
const char* type_word(cl_device_type type);

// The devices that are usable and not hidden.
std::size_t count_offered(const Report& report);

// The user should learn of a driver that is left out even where others work.
void mention_left_out(const Report& report, Conclusion& conclusion);

Conclusion conclude(const Report& report);

}  // namespace clshim_core
