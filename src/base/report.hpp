// What loading, or a trial of it, found. The public clshim_report is a view of this.
#pragma once

#include <clshim/clshim.h>

#include <string>
#include <vector>

#include "base/version.hpp"

namespace clshim {

struct Finding {
  std::string kind;
  std::string subject;
  std::string file = {};
  std::string verdict = "ok";
  std::string step = {};
  std::string detail = {};
  std::string remedy = {};

  bool is_ok() const { return verdict == "ok"; }

  // The same subject with another verdict.
  Finding judged(std::string new_verdict, std::string failed_step, std::string why, std::string how_to_mend) const {
    return {
        kind, subject, file, std::move(new_verdict), std::move(failed_step), std::move(why), std::move(how_to_mend)};
  }
};

struct DeviceReport {
  std::string name;
  std::string vendor;
  std::string version;
  std::string driver_version;
  cl_device_type type = 0;
  Version api_version = kOldestVersion;
  bool usable = false;
};

struct Support {
  clshim_support level = CLSHIM_SUPPORT_UNAVAILABLE;
  std::string note;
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
  clshim_status status = CLSHIM_STATUS_NO_LIBRARY;
  std::string summary;
  std::string source = "none";
  std::string library;
  std::vector<Finding> findings;
  std::vector<PlatformReport> platforms;
};

std::int64_t seconds_now();

// Whether the guard leaves out a driver or library with this verdict.
bool is_fatal(const Finding& finding);

// One line, for the log.
std::string describe(const Finding& finding);

// Derives the status and its sentence from the rest, unless OpenCL is disabled.
void conclude(Report& report);

}  // namespace clshim
