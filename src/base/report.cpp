#include "base/report.hpp"

namespace clshim_core {

DeviceReport::DeviceReport() = default;
DeviceReport::DeviceReport(const DeviceReport& other) = default;
DeviceReport& DeviceReport::operator=(DeviceReport&& other) noexcept = default;
DeviceReport::~DeviceReport() = default;

PlatformReport::PlatformReport() = default;
PlatformReport::PlatformReport(const PlatformReport& other) = default;
PlatformReport& PlatformReport::operator=(PlatformReport&& other) noexcept = default;
PlatformReport::~PlatformReport() = default;

const char* type_word(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

}  // namespace clshim_core
