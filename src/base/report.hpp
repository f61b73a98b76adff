// What loading, or a trial of it, found. The public clshim_report is this, put into words.
#pragma once

#include <cstdint>

#include "base/finding.hpp"
#include "base/support.hpp"
#include "base/version.hpp"

namespace clshim_core {

// Where the functions come from.
enum class Origin { none, library, resolver, drivers, count };

struct DeviceReport {
  std::string name;
  std::string vendor;
  std::string version;
  std::string driver_version;
  cl_device_type type = 0;
  Version api_version = kOldestVersion;
  bool usable = false;
};

struct PlatformReport {
  std::string name;
  std::string vendor;
  std::string version;
  std::vector<DeviceReport> devices = {};
  std::vector<Support> functions = {};  // in the order of kFunctions
  std::int64_t seen_at = 0;             // seconds since 1970
};

struct Report {
  Origin origin = Origin::none;
  std::string library;
  std::vector<Finding> findings;
  std::vector<PlatformReport> platforms;
};

// A report in one word and in one sentence.
struct Conclusion {
  clshim_status status;
  std::string summary;
};

}  // namespace clshim_core
