#include <algorithm>
#include <cctype>
#include <map>

#include "common/terminal.hpp"
#include "probe/views.hpp"

namespace probe {
namespace {

using tools::as_text;

enum class Colour { red = 31, green = 32, yellow = 33, bold = 1 };

std::string padded(std::string text, size_t width) {
  text.resize(std::max(width, text.size() + 1), ' ');
  return text;
}

std::string age_text(cl_long seconds) {
  if (seconds < 120) return std::to_string(seconds) + " s";
  if (seconds < 7200) return std::to_string(seconds / 60) + " min";
  return seconds < 172800 ? std::to_string(seconds / 3600) + " h" : std::to_string(seconds / 86400) + " days";
}

class Page {
 public:
  explicit Page(const TextOptions& options) : options_(options) {}

  void line(std::string text) {
    text.erase(text.find_last_not_of(' ') + 1);
    text_ += text + '\n';
  }
  std::string paint(Colour colour, const std::string& text) const {
    return options_.uses_colour ? "\x1b[" + std::to_string(static_cast<int>(colour)) + 'm' + text + "\x1b[0m" : text;
  }
  void heading(const std::string& text) { line('\n' + paint(Colour::bold, text)); }
  const std::string& text() const { return text_; }

  void findings(const clshim_report& report) {
    if (report.finding_count > 0) heading("Libraries and drivers");
    size_t width = 0;
    const auto all = each(report.findings, report.finding_count);
    for (const auto* finding : all) width = std::max(width, std::string_view(finding->verdict).size() + 2);
    for (const auto* finding : all) {
      const std::string verdict = finding->verdict;
      const bool is_minor =
          verdict == "no-devices" || verdict == "shadowed" || verdict == "duplicate" || verdict == "bypassed";
      const bool by_file = std::string_view(finding->kind) == "library" && *finding->file != '\0';
      const std::string detail = by_file && verdict == "ok" ? "is the library in use" : finding->detail;
      line("  " +
           paint(verdict == "ok" ? Colour::green
                 : is_minor      ? Colour::yellow
                                 : Colour::red,
                 padded(verdict, width)) +
           as_text(by_file ? finding->file : finding->subject) + ' ' + as_text(detail));
      if (*finding->remedy != '\0') line(std::string(2 + width, ' ') + "Remedy: " + as_text(finding->remedy));
    }
  }

  void platforms(const clshim_report& report) {
    if (report.platform_count > 0) {
      heading(std::string_view(report.source) == "drivers" ? "Platforms and devices (drivers opened directly)"
                                                           : "Platforms and devices");
    }
    for (size_t index = 0; index < report.platform_count; ++index) {
      const clshim_platform_report& platform = *report.platforms[index];
      const std::string version = platform.version;
      line("  " + padded(std::to_string(index), 3) + as_text(platform.name) + ", " +
           as_text(version.substr(0, version.find(' ', 7))) + (platform.device_count == 0 ? ", no devices" : ""));
      for (const auto* device : each(platform.devices, platform.device_count)) {
        line(std::string("       ") + type_name(device->type) + ": " + as_text(device->name) + ", OpenCL " +
             version_name(device->api_version) + ", driver " + as_text(device->driver_version) +
             (device->usable != CL_FALSE ? "" : paint(Colour::red, ", not usable")) +
             (options_.shows_age ? ", seen " + age_text(device->age_seconds) + " ago" : ""));
      }
    }
  }

  void symbol_counts(const clshim_report& report) {
    if (report.platform_count > 0) {
      heading("Functions by platform and version: native/emulated/unavailable (see --symbols)");
    }
    for (size_t index = 0; index < report.platform_count; ++index) {
      std::map<std::string, std::map<std::string, int>> counts;
      for (const auto* function : each(report.platforms[index]->functions, report.platforms[index]->function_count)) {
        ++counts[std::isdigit(function->group[0]) != 0 ? function->group : "ext."][support_name(function->support)];
      }
      std::string names = "     ";
      std::string cells = "  " + padded(std::to_string(index), 3);
      for (auto& [group, count] : counts) {
        names += padded(group, 8);
        cells += padded(std::to_string(count["native"]) + '/' + std::to_string(count["emulated"]) + '/' +
                            std::to_string(count["unavailable"]),
                        8);
      }
      if (index == 0) line(names);
      line(cells);
    }
  }

  void symbols(const clshim_platform_report& platform) {
    heading("Functions of " + as_text(platform.name));
    std::map<std::string, std::vector<const clshim_function_report*>> groups;
    for (const auto* function : each(platform.functions, platform.function_count)) {
      groups[function->group].push_back(function);
    }
    for (const auto& [group, functions] : groups) {
      line((std::isdigit(group[0]) != 0 ? "  OpenCL " : "  ") + group);
      for (const auto* function : functions) {
        const clshim_support support = function->support;
        const Colour colour = is_emulated(support)               ? Colour::yellow
                              : support == CLSHIM_SUPPORT_NATIVE ? Colour::green
                                                                 : Colour::red;
        line("    " + padded(function->name, 42) + paint(colour, support_name(support)) +
             (is_emulated(support) ? std::string(", ") + fidelity_name(support) : "") +
             (*function->note != '\0' ? ": " + as_text(function->note) : ""));
      }
    }
  }

 private:
  TextOptions options_;
  std::string text_;
};

}  // namespace

std::string as_prose(const clshim_report& report, const std::vector<Requirement>& requirements,
                     const TextOptions& options) {
  Page page(options);
  page.line(page.paint(report.status == CLSHIM_STATUS_READY ? Colour::green : Colour::red, as_text(report.summary)));
  page.findings(report);
  page.platforms(report);
  if (options.lists_symbols) {
    for (const auto* platform : each(report.platforms, report.platform_count)) page.symbols(*platform);
  } else {
    page.symbol_counts(report);
  }
  if (!requirements.empty()) page.heading("Requirements");
  for (const Requirement& requirement : requirements) {
    page.line("  " +
              (requirement.is_met ? page.paint(Colour::green, "met      ") : page.paint(Colour::red, "not met  ")) +
              requirement.text);
  }
  return page.text();
}

}  // namespace probe
