#include "probe/json.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

namespace probe {
namespace {

using Json = nlohmann::ordered_json;

const char* type_name(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

std::string version_name(cl_uint version) {
  return std::to_string(version / 100) + '.' + std::to_string(version / 10 % 10);
}

Json items_of(const char* list, char separator) {
  Json items = Json::array();
  std::istringstream text(list);
  for (std::string item; std::getline(text, item, separator);) {
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

Json finding_json(const clshim_finding& finding) {
  Json refusals = Json::array();
  for (const auto* refusal : each(finding.refusals, finding.refusal_count))
    refusals.push_back({{"path", refusal->path}, {"reason", refusal->reason}});
  return {{"kind", finding.kind},
          {"subject", finding.subject},
          {"file", finding.file},
          {"verdict", finding.verdict},
          {"step", finding.step},
          {"detail", finding.detail},
          {"remedy", finding.remedy},
          {"origin", finding.origin},
          {"brief", finding.brief},
          {"cause", finding.cause},
          {"driver_error", finding.driver_error},
          {"last_words", finding.last_words},
          {"unwatched", finding.unwatched},
          {"refusals", refusals}};
}

Json gpu_json(const clshim_gpu_report& gpu) {
  return {{"name", gpu.name},
          {"address", gpu.address},
          {"vendor_id", gpu.vendor_id},
          {"model_id", gpu.model_id},
          {"kernel_driver", gpu.kernel_driver},
          {"devices", items_of(gpu.devices, ',')},
          {"broken_link", gpu.broken_link},
          {"detail", gpu.detail},
          {"remedy", gpu.remedy},
          {"newer_driver", gpu.newer_driver}};
}

Json platform_json(const clshim_platform_report& platform) {
  Json devices = Json::array();
  for (const auto* device : each(platform.devices, platform.device_count)) {
    devices.push_back({{"name", device->name},
                       {"product", device->product},
                       {"vendor", device->vendor},
                       {"type", type_name(device->type)},
                       {"integrated", device->integrated != CL_FALSE},
                       {"version", device->version},
                       {"driver_version", device->driver_version},
                       {"api_version", version_name(device->api_version)},
                       {"usable", device->usable != CL_FALSE},
                       {"age_seconds", device->age_seconds},
                       {"id", device->id},
                       {"uuid", device->uuid},
                       {"pci_address", device->pci_address},
                       {"driver_file", device->driver_file},
                       {"memory_bytes", device->memory_bytes},
                       {"image_support", device->image_support != CL_FALSE},
                       {"extensions", items_of(device->extensions, ' ')},
                       {"hidden", device->hidden},
                       {"same_hardware", items_of(device->same_hardware, ',')}});
  }
  Json symbols = Json::array();
  for (const auto* function : each(platform.functions, platform.function_count)) {
    const bool is_exact = function->support == CLSHIM_SUPPORT_EXACT;
    const bool is_emulated = is_exact || function->support == CLSHIM_SUPPORT_APPROXIMATE;
    const bool is_native = function->support == CLSHIM_SUPPORT_NATIVE;
    symbols.push_back({{"name", function->name},
                       {"group", function->group},
                       {"support", is_emulated ? "emulated"
                                   : is_native ? "native"
                                               : "unavailable"},
                       {"fidelity", is_emulated ? Json(is_exact ? "exact" : "approximate") : Json()},
                       {"note", function->note},
                       {"added_queries", function->added_queries}});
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
               {"requirements", Json::array()},
               {"settings", each(report.settings, report.setting_count)},
               {"gpus", Json::array()}};
  for (const auto* finding : each(report.findings, report.finding_count))
    json["findings"].push_back(finding_json(*finding));
  for (const auto* gpu : each(report.gpus, report.gpu_count)) json["gpus"].push_back(gpu_json(*gpu));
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
