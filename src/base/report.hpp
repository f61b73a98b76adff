// What loading, or a trial of it, found. The public clshim_report is this, put into words.
#pragma once

#include <cstdint>

#include "base/finding.hpp"
#include "base/support.hpp"
#include "base/version.hpp"

namespace clshim_core {

// Where the functions come from.
enum class Origin { none, library, resolver, drivers, count };

// A device's or a platform's place in the order that programs see: lower comes first.
using Rank = std::size_t;
inline constexpr Rank kHidden = SIZE_MAX;

// The special members of these two are out of line, since each copy of them is large.
struct DeviceReport {
  DeviceReport();
  DeviceReport(const DeviceReport& other);
  DeviceReport& operator=(DeviceReport&& other) noexcept;
  ~DeviceReport();

  bool is_usable() const { return is_available && !has_failed; }

  std::string name;
  std::string vendor;
  std::string version;
  std::string driver_version;
  std::string extensions;
  std::string uuid;         // or empty
  std::string pci_address;  // likewise
  cl_device_type type = 0;
  cl_ulong memory = 0;
  Version api_version = kOldestVersion;
  bool has_images = false;
  bool is_available = false;
  bool has_failed = false;        // its trial
  cl_device_id handle = nullptr;  // in this process

  // From dispatch::arrange.
  std::string id;
  std::string aliases;  // other words that stand for it, separated by spaces
  Rank rank = 0;
  std::string excluding_term;
};

struct PlatformReport {
  PlatformReport();
  PlatformReport(const PlatformReport& other);
  PlatformReport& operator=(PlatformReport&& other) noexcept;
  ~PlatformReport();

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

// A report in one word and in one sentence.
struct Conclusion {
  clshim_status status;
  std::string summary;
};

}  // namespace clshim_core
