#include <nlohmann/json.hpp>

#include "probe/views.hpp"

namespace probe {
namespace {

using Json = nlohmann::ordered_json;

Json platform_json(const clshim_platform_report& platform) {
  Json devices = Json::array();
  for (const auto* device : each(platform.devices, platform.device_count)) {
    devices.push_back({{"name", device->name},
                       {"vendor", device->vendor},
                       {"type", type_name(device->type)},
                       {"version", device->version},
                       {"driver_version", device->driver_version},
                       {"api_version", version_name(device->api_version)},
                       {"usable", device->usable != CL_FALSE},
                       {"age_seconds", device->age_seconds}});
  }
  Json symbols = Json::array();
  for (const auto* function : each(platform.functions, platform.function_count)) {
    symbols.push_back({{"name", function->name},
                       {"group", function->group},
                       {"support", support_name(function->support)},
                       {"fidelity", is_emulated(function->support) ? Json(fidelity_name(function->support)) : Json()},
                       {"note", function->note}});
  }
  return {{"name", platform.name},
          {"vendor", platform.vendor},
          {"version", platform.version},
          {"devices", devices},
          {"symbols", symbols}};
}

}  // namespace

std::string as_json(const clshim_report& report, const std::vector<Requirement>& requirements) {
  constexpr const char* kStatuses[] = {"ready",     "disabled", "no-library", "no-platform",
                                       "no-device", "unsafe",   "loading",    "failed"};
  Json json = {{"schema", 1},
               {"clshim_version", clshim_version()},
               {"status", kStatuses[report.status]},
               {"summary", report.summary},
               {"source", report.source},
               {"library", report.library},
               {"findings", Json::array()},
               {"platforms", Json::array()},
               {"requirements", Json::array()}};
  for (const auto* finding : each(report.findings, report.finding_count)) {
    json["findings"].push_back({{"kind", finding->kind},
                                {"subject", finding->subject},
                                {"file", finding->file},
                                {"verdict", finding->verdict},
                                {"step", finding->step},
                                {"detail", finding->detail},
                                {"remedy", finding->remedy}});
  }
  for (const auto* platform : each(report.platforms, report.platform_count)) {
    json["platforms"].push_back(platform_json(*platform));
  }
  for (const Requirement& requirement : requirements) {
    json["requirements"].push_back({{"requirement", requirement.text}, {"met", requirement.is_met}});
  }
  constexpr bool kAsciiOnly = true;  // safe on any terminal and in any code page
  return json.dump(2, ' ', kAsciiOnly) + '\n';
}

}  // namespace probe
