#include "base/report.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"

namespace clshim {
namespace {

// The finding that best explains why there is no device. A default name that is simply absent explains nothing.
const Finding* main_cause(const Report& report) {
  const auto weight = [](const Finding& finding) {
    const bool harmless = finding.is_ok() || has_token("absent bypassed duplicate misread shadowed", finding.verdict);
    if (harmless || (finding.kind != "driver" && finding.kind != "library")) return 0;
    if (is_fatal(finding)) return 4;
    return finding.verdict == "no-platform" ? 1 : finding.verdict == "no-devices" ? 2 : 3;
  };
  const auto heaviest = std::max_element(report.findings.begin(), report.findings.end(),
                                         [&](const Finding& a, const Finding& b) { return weight(a) < weight(b); });
  return heaviest != report.findings.end() && weight(*heaviest) > 0 ? &*heaviest : nullptr;
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace

std::int64_t seconds_now() {
  return std::chrono::duration_cast<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool is_fatal(const Finding& finding) { return has_token("crash exit hang clash", finding.verdict); }

std::string describe(const Finding& finding) {
  std::string text = finding.kind + ' ' + finding.subject;
  if (!finding.file.empty() && finding.file != finding.subject) text += " (" + finding.file + ')';
  text += ": " + finding.verdict;
  if (!finding.detail.empty()) text += ": " + finding.detail;
  return text;
}

void conclude(Report& report) {
  if (report.status == CLSHIM_STATUS_DISABLED) {
    report.summary = "OpenCL is turned off, by a setting of the application or by CLSHIM_DISABLE.";
    return;
  }
  std::size_t usable = 0;
  for (const PlatformReport& platform : report.platforms) {
    for (const DeviceReport& device : platform.devices) usable += device.usable ? 1 : 0;
  }
  if (usable > 0) {
    report.status = CLSHIM_STATUS_READY;
    report.summary = "OpenCL is available, with " + counted(usable, "device") + '.';
    return;
  }

  const Finding* cause = main_cause(report);
  const char* otherwise = "";
  if (cause != nullptr && is_fatal(*cause)) {
    report.status = CLSHIM_STATUS_UNSAFE;
  } else if (!report.platforms.empty()) {
    report.status = CLSHIM_STATUS_NO_DEVICE;
    otherwise = "the installed drivers found no device that they support";
  } else if (report.source != "none") {
    report.status = CLSHIM_STATUS_NO_PLATFORM;
    otherwise = "no OpenCL driver is installed";
  } else {
    report.status = CLSHIM_STATUS_NO_LIBRARY;
    otherwise = "no OpenCL library or driver is installed";
  }
  const std::string reason =
      cause != nullptr ? "the " + cause->kind + ' ' + cause->subject + ' ' + cause->detail : otherwise;
  report.summary = printable("OpenCL is not available: " + reason + '.');
}

}  // namespace clshim
