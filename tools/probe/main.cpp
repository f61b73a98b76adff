#include <algorithm>
#include <cstdlib>
#include <memory>

#include "common/command_line.hpp"
#include "common/terminal.hpp"
#include "probe/json.hpp"

namespace probe {
namespace {

enum ExitStatus { kUsable = 0, kNotUsable = 1 };

constexpr std::string_view kFunctionNames[] = {
#define PROBE_ROW(name, slot, since, extension, result, arity, parameters) #name,
    CLSHIM_ENTRY_POINTS(PROBE_ROW)
#undef PROBE_ROW
};

// 120 for "1.2", or 0 for anything that is no version.
cl_uint version_in(const std::string& text) {
  const bool is_version =
      text.size() == 3 && text[0] >= '1' && text[0] <= '9' && text[1] == '.' && text[2] >= '0' && text[2] <= '9';
  return is_version ? static_cast<cl_uint>((text[0] - '0') * 100 + (text[2] - '0') * 10) : 0;
}

std::string check_requirement(const std::string& text) {
  if (version_in(text) != 0 || std::count(std::begin(kFunctionNames), std::end(kFunctionNames), text) != 0) return {};
  return '"' + text + "\" is neither a version such as 1.2 nor an OpenCL function";
}

bool meets(const clshim_platform_report& platform, const clshim_device_report& device, const std::string& requirement) {
  if (version_in(requirement) != 0) return device.api_version >= version_in(requirement);
  return std::any_of(platform.functions, platform.functions + platform.function_count, [&](const auto* function) {
    return function->name == requirement && function->support != CLSHIM_SUPPORT_UNAVAILABLE;
  });
}

// Whether one usable device meets them all.
bool evaluate(const clshim_report& report, std::vector<Requirement>& requirements) {
  bool found = false;
  for (const auto* platform : each(report.platforms, report.platform_count)) {
    for (const auto* device : each(platform->devices, platform->device_count)) {
      if (device->usable == CL_FALSE || *device->hidden != '\0') continue;
      bool meets_all = true;
      for (Requirement& requirement : requirements) {
        const bool is_met = meets(*platform, *device, requirement.text);
        requirement.is_met = requirement.is_met || is_met;
        meets_all = meets_all && is_met;
      }
      found = found || meets_all;
    }
  }
  return found;
}

std::string as_prose(const clshim_report& report, const std::vector<Requirement>& requirements, cl_bitfield flags) {
  const std::unique_ptr<char, decltype(&clshim_free_text)> words(clshim_report_text(&report, flags), &clshim_free_text);
  if (!words) throw std::bad_alloc();
  std::string text = words.get();
  if (report.status == CLSHIM_STATUS_DISABLED) text += "\nTo examine the drivers all the same, run with --force.\n";
  if (!requirements.empty()) text += "\nRequirements\n";
  for (const Requirement& requirement : requirements)
    text += (requirement.is_met ? "  met      " : "  not met  ") + requirement.text + '\n';
  return text;
}

int run(int argc, char** argv) {
  bool json = false;
  bool symbols = false;
  bool verbose = false;
  bool last_seen = false;
  bool forget = false;
  bool force = false;
  std::string selector;
  std::vector<std::string> required;
  CLI::App app("Says whether OpenCL works on this machine, and if not, why. Drivers are tried in helper processes.",
               "clshim-probe");
  tools::add_version_flag(app);
  app.add_flag("--json", json, "Print everything as JSON");
  app.add_flag("--verbose", verbose, "Show all the evidence, and the drivers that no GPU here needs");
  app.add_flag("--symbols", symbols, "List every function of every platform");
  app.add_flag("--last-seen", last_seen, "Show the devices in the guard's cache, and try nothing");
  app.add_flag("--forget", forget, "First give every program its drivers back, and drop the stored results of trials");
  app.add_flag("--force", force, "Examine the drivers even if OpenCL is turned off");
  app.add_option("--device", selector, "Take this for CLSHIM_DEVICES, such as gpu,-intel");
  app.add_option("--require", required, "Succeed only if one device has this version (1.2) or function (clFoo)")
      ->check(check_requirement);
  app.footer("Exit status: 0 a usable device, 1 none, 2 bad usage.");
  if (const auto status = tools::parse(app, argc, argv)) return *status;

  tools::log_through_spdlog();
  static std::string assignment = "CLSHIM_DEVICES=" + selector;  // the environment keeps pointing to it
  if (!selector.empty()) putenv(assignment.data());
  if (forget) clshim_forget_verdicts();
  const std::unique_ptr<const clshim_report, decltype(&clshim_free_report)> report(
      clshim_create_report(last_seen ? CLSHIM_REPORT_LAST_SEEN
                           : force   ? CLSHIM_REPORT_FORCED_DIAGNOSIS
                                     : CLSHIM_REPORT_DIAGNOSIS),
      &clshim_free_report);
  if (!report) throw std::bad_alloc();
  std::vector<Requirement> requirements(required.size());
  for (size_t i = 0; i < required.size(); ++i) requirements[i].text = required[i];
  const bool is_usable = evaluate(*report, requirements);

  const cl_bitfield flags = (symbols ? CLSHIM_TEXT_FUNCTIONS : 0) | (verbose ? CLSHIM_TEXT_VERBOSE : 0) |
                            (tools::wants_colour() ? CLSHIM_TEXT_COLOUR : 0) |
                            (is_usable ? 0 : CLSHIM_TEXT_NEWER_DRIVERS);
  const std::string text = json ? as_json(*report, requirements) : as_prose(*report, requirements, flags);
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw std::runtime_error("cannot write the report");
  }
  return is_usable ? kUsable : kNotUsable;
}

}  // namespace
}  // namespace probe

int main(int argc, char** argv) try {
  clshim_run_helper_with_destructors();
  return probe::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "clshim-probe: %s\n", error.what());
  return probe::kNotUsable;
}
