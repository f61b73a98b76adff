// The calls through which a program learns of devices, answered from the arranged report.
#include "app/filter.hpp"

#include <algorithm>

#include "app/drivers/open.hpp"

namespace clshim_impl::filter {
namespace {

template <Fn F>
Pointer<F> unfiltered() {
  return get<F>(drivers::routes());
}

// Null where the drivers' own answers stand.
const Report* arranged() {
  const ArrangedReport* known = arranged_report();
  return known != nullptr && known->is_filtered ? &known->report : nullptr;
}

// A null `id` stands for the loader's default platform if no other ranks higher, and otherwise for the first.
const PlatformReport* find(const Report* report, cl_platform_id id) {
  if (report == nullptr) return nullptr;
  const core::Platform* usual = core::find_platform(id);
  const PlatformReport& first = report->platforms[0];
  for (const PlatformReport& platform : report->platforms) {
    if (usual != nullptr && platform.handle == usual->found.id && (id != nullptr || platform.rank == first.rank))
      return &platform;
  }
  return id == nullptr ? &first : nullptr;
}

cl_int CL_API_CALL shown_platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  const Report* report = arranged();
  if (report == nullptr) return unfiltered<Fn::clGetPlatformIDs>()(room, ids, count);
  if (ids != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
  cl_uint total = 0;
  for (; total < report->platforms.size() && report->platforms[total].rank != kHidden; ++total) {
    if (ids != nullptr && total < room) ids[total] = report->platforms[total].handle;
  }
  if (count != nullptr) *count = total;
  return total > 0 ? CL_SUCCESS : core::error_if_missing(Fn::clGetPlatformIDs);
}

cl_int CL_API_CALL shown_platform_info(cl_platform_id id, cl_platform_info name, size_t room, void* value,
                                       size_t* size) {
  const PlatformReport* platform = id == nullptr ? find(arranged(), id) : nullptr;
  if (platform != nullptr && platform->rank == kHidden) return CL_INVALID_PLATFORM;
  return unfiltered<Fn::clGetPlatformInfo>()(platform != nullptr ? platform->handle : id, name, room, value, size);
}

cl_int CL_API_CALL shown_device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* ids,
                                    cl_uint* count) {
  const PlatformReport* platform = find(arranged(), id);
  if (platform == nullptr) return unfiltered<Fn::clGetDeviceIDs>()(id, type, room, ids, count);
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
  const PlatformReport* platform = find(arranged(), static_cast<cl_platform_id>(core::handle_of(properties).pointer));
  if (platform == nullptr)
    return unfiltered<Fn::clCreateContextFromType>()(properties, type, notify, user_data, errcode);
  std::vector<cl_device_id> devices(platform->devices.size() + 1);
  cl_uint count = 0;
  const cl_int status =
      shown_device_ids(platform->handle, type, static_cast<cl_uint>(devices.size()), devices.data(), &count);
  if (status != CL_SUCCESS) return fail<cl_context>(status, errcode);
  return unfiltered<Fn::clCreateContext>()(properties, count, devices.data(), notify, user_data, errcode);
} catch (const std::exception&) {
  note_caught_exception();
  return fail<cl_context>(CL_OUT_OF_HOST_MEMORY, errcode);
}

// cl_khr_gl_sharing. Where no device is left, its answer is empty and no error.
cl_int CL_API_CALL shown_gl_devices(const cl_context_properties* properties, cl_uint name, size_t room, void* value,
                                    size_t* size) try {
  const auto ask = unfiltered<Fn::clGetGLContextInfoKHR>();
  const Report* report = arranged();
  if (report == nullptr) return ask(properties, name, room, value, size);
  constexpr std::size_t kMostDevices = 256;
  std::vector<cl_device_id> offered(kMostDevices);
  const cl_int status = ask(properties, name, kMostDevices * sizeof(void*), offered.data(), nullptr);
  if (status != CL_SUCCESS) return status;
  // Many callers ask for the current device without looking at the size.
  if (value != nullptr && room >= sizeof(void*)) *static_cast<cl_device_id*>(value) = nullptr;
  std::size_t total = 0;
  for (const PlatformReport& platform : report->platforms) {
    for (const DeviceReport& device : platform.devices) {
      if (device.rank == kHidden || std::count(offered.begin(), offered.end(), device.handle) == 0) continue;
      if (value != nullptr && room < (total + 1) * sizeof(void*)) return CL_INVALID_VALUE;
      if (value != nullptr) static_cast<cl_device_id*>(value)[total] = device.handle;
      ++total;
    }
  }
  if (size != nullptr) *size = total * sizeof(void*);
  return CL_SUCCESS;
} catch (const std::exception&) {
  note_caught_exception();
  return CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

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
    case Fn::clGetGLContextInfoKHR:
      return reinterpret_cast<void*>(&shown_gl_devices);
    default:
      return route;
  }
}

}  // namespace clshim_impl::filter
