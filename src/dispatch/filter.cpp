// The four calls through which a program learns of devices, answered from the arranged report.
#include <algorithm>

#include "dispatch/routes.hpp"
#include "os/host_state.hpp"

namespace clshim_core::dispatch {
namespace {

// Null where the drivers' own answers stand.
const Report* arranged() {
  const Picture* known = picture();
  return known != nullptr && known->is_arranged ? &known->report : nullptr;
}

// Null stands for the first, or for the loader's default where the selector likes that as well.
const PlatformReport* find(const Report* report, cl_platform_id id) {
  if (report == nullptr) return nullptr;
  const Platform* usual = state().platform_of(id);
  const PlatformReport& first = report->platforms[0];
  for (const PlatformReport& platform : report->platforms) {
    if (usual != nullptr && platform.handle == usual->found.id && (id != nullptr || platform.rank == first.rank))
      return &platform;
  }
  return id == nullptr ? &first : nullptr;
}

cl_int CL_API_CALL shown_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  const Report* report = arranged();
  if (report == nullptr) return state().unfiltered.clGetPlatformIDs(room, ids, count);
  if (ids != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
  cl_uint total = 0;
  for (; total < report->platforms.size() && report->platforms[total].rank != kHidden; ++total) {
    if (ids != nullptr && total < room) ids[total] = report->platforms[total].handle;
  }
  if (count != nullptr) *count = total;
  return total > 0 ? CL_SUCCESS : refusal_of(Fn::clGetPlatformIDs);
}

cl_int CL_API_CALL shown_platform_info(cl_platform_id id, cl_platform_info name, size_t room, void* value,
                                       size_t* size) {
  const PlatformReport* platform = id == nullptr ? find(arranged(), id) : nullptr;
  if (platform != nullptr && platform->rank == kHidden) return CL_INVALID_PLATFORM;
  return state().unfiltered.clGetPlatformInfo(platform != nullptr ? platform->handle : id, name, room, value, size);
}

cl_int CL_API_CALL shown_device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* ids,
                                    cl_uint* count) {
  const PlatformReport* platform = find(arranged(), id);
  if (platform == nullptr) return state().unfiltered.clGetDeviceIDs(id, type, room, ids, count);
  constexpr cl_device_type kKnownTypes = 2 * CL_DEVICE_TYPE_CUSTOM - 1;
  if (count != nullptr) *count = 0;
  if ((type & kKnownTypes) == 0) return CL_INVALID_DEVICE_TYPE;
  if (ids != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
  cl_uint total = 0;
  for (const DeviceReport& device : platform->devices) {
    const cl_device_type as_default = &device == platform->devices.data() ? CL_DEVICE_TYPE_DEFAULT : 0;
    if (device.rank == kHidden || (type & ((device.type & ~CL_DEVICE_TYPE_DEFAULT) | as_default)) == 0) continue;
    if (ids != nullptr && total < room) ids[total] = device.handle;
    ++total;
  }
  if (count != nullptr) *count = total;
  return total > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_context CL_API_CALL create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                                void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                                                void* user_data, cl_int* errcode) try {
  const PlatformReport* platform = find(arranged(), static_cast<cl_platform_id>(handle_of(properties).pointer));
  if (platform == nullptr)
    return state().unfiltered.clCreateContextFromType(properties, type, notify, user_data, errcode);
  std::vector<cl_device_id> devices(platform->devices.size() + 1);
  cl_uint count = 0;
  const cl_int status =
      shown_device_ids(platform->handle, type, static_cast<cl_uint>(devices.size()), devices.data(), &count);
  if (status != CL_SUCCESS) return fail<cl_context>(status, errcode);
  return state().unfiltered.clCreateContext(properties, count, devices.data(), notify, user_data, errcode);
} catch (const std::exception&) {
  return fail<cl_context>(CL_OUT_OF_HOST_MEMORY, errcode);
}

}  // namespace

const Picture* picture() noexcept try {
  if (const Picture* known = state().picture) return known;
  const os::Uncancellable uncancellable;
  auto made = std::make_unique<Picture>();
  if (!describe(made->report)) return nullptr;
  const std::size_t earlier_findings = made->report.findings.size();
  made->is_arranged = arrange(made->report, state().config->wishes);
  const Picture* sooner = nullptr;
  if (!state().picture.compare_exchange_strong(sooner, made.get())) return sooner;
  const Picture* const kept = made.release();
  if (kept->report.findings.size() > earlier_findings) state().observer->on_finding(kept->report.findings.back());
  return kept;
} catch (const std::exception&) {
  return nullptr;
}

void* filtered(Fn id, void* route) {
  switch (id) {
    case Fn::clGetPlatformIDs:
      return reinterpret_cast<void*>(&shown_platform_ids);
    case Fn::clGetPlatformInfo:
      return reinterpret_cast<void*>(&shown_platform_info);
    case Fn::clGetDeviceIDs:
      return reinterpret_cast<void*>(&shown_device_ids);
    case Fn::clCreateContextFromType:
      return reinterpret_cast<void*>(&create_context_from_type);
    default:
      return route;
  }
}

}  // namespace clshim_core::dispatch
