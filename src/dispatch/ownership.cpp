// Finds the platform and device behind any handle, whoever made it. There is no table of handles to go stale.
#include "base/query.hpp"
#include "dispatch/thunks.hpp"

namespace clshim_core::dispatch {
namespace {

// The devices of an object, by OpenCL 1.0 queries.
std::vector<cl_device_id> devices_of(const clshim_symbols& cl, HandleType type, void* handle) {
  const auto context_devices = [&](cl_context context) {
    return context != nullptr ? query_list<cl_device_id>(cl.clGetContextInfo, context, CL_CONTEXT_DEVICES)
                              : std::vector<cl_device_id>();
  };
  const auto in_context = [&](auto query, auto object, cl_uint name) {
    return context_devices(query_value<cl_context>(query, object, name));
  };
  const auto queue_device = [&](cl_command_queue queue) {
    return std::vector{query_value<cl_device_id>(cl.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)};
  };
  switch (type) {
    case HandleType::device:
      return {static_cast<cl_device_id>(handle)};
    case HandleType::context:
      return context_devices(static_cast<cl_context>(handle));
    case HandleType::queue:
      return queue_device(static_cast<cl_command_queue>(handle));
    case HandleType::memory:
      return in_context(cl.clGetMemObjectInfo, static_cast<cl_mem>(handle), CL_MEM_CONTEXT);
    case HandleType::sampler:
      return in_context(cl.clGetSamplerInfo, static_cast<cl_sampler>(handle), CL_SAMPLER_CONTEXT);
    case HandleType::program:
      return in_context(cl.clGetProgramInfo, static_cast<cl_program>(handle), CL_PROGRAM_CONTEXT);
    case HandleType::kernel:
      return in_context(cl.clGetKernelInfo, static_cast<cl_kernel>(handle), CL_KERNEL_CONTEXT);
    case HandleType::event: {
      auto* const event = static_cast<cl_event>(handle);
      auto* const queue = query_value<cl_command_queue>(cl.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
      return queue != nullptr ? queue_device(queue) : in_context(cl.clGetEventInfo, event, CL_EVENT_CONTEXT);
    }
    default:
      return {};
  }
}

// The functions that can be asked about `handle` before its platform is known.
clshim_symbols queries_for(const State& loaded, void* handle) {
  const bool is_direct = loaded.implementation.is_direct();
  const auto is_opaque = [](const Platform& platform) { return platform.table == nullptr; };
  if (std::none_of(loaded.platforms.begin(), loaded.platforms.end(), is_opaque)) {
    for (const Platform& platform : loaded.platforms) {
      if (platform.table == dispatch_table(handle)) return platform.device_classes[0].driver.native;
    }
  }
  clshim_symbols queries;
  fill(queries, &refusal);
  for (const Fn id : {Fn::clGetDeviceInfo, Fn::clGetContextInfo, Fn::clGetCommandQueueInfo, Fn::clGetMemObjectInfo,
                      Fn::clGetSamplerInfo, Fn::clGetProgramInfo, Fn::clGetKernelInfo, Fn::clGetEventInfo}) {
    void* address = is_direct ? dispatch_table(handle)[function_of(id).slot] : get(loaded.implementation.exports, id);
    if (address != nullptr) set(queries, id, address);
  }
  return queries;
}

}  // namespace

const Platform* State::platform_of(cl_platform_id id) const {
  const auto found =
      std::find_if(platforms.begin(), platforms.end(), [&](const Platform& p) { return p.found.id == id; });
  return found != platforms.end() ? &*found : nullptr;
}

const Capabilities* State::capabilities_of(Handle handle, cl_device_id device) const {
  if (handle.is_null() || platforms.empty()) return nullptr;
  if (handle.pointer == nullptr) return &platforms[0].oldest_capabilities();
  if (handle.type == HandleType::platform) {
    const Platform* platform = platform_of(static_cast<cl_platform_id>(handle.pointer));
    return platform != nullptr ? &platform->oldest_capabilities() : nullptr;
  }
  if (platforms.size() == 1 && platforms[0].device_classes.size() == 1) return platforms[0].device_classes.data();
  for (const Key& key : keys) {
    if (key.table == dispatch_table(handle.pointer)) return key.capabilities;
  }

  try {
    const clshim_symbols cl = queries_for(*this, handle.pointer);
    std::vector<cl_device_id> devices = devices_of(cl, handle.type, handle.pointer);
    if (devices.empty() || devices[0] == nullptr) return nullptr;
    const Platform* platform =
        platform_of(query_value<cl_platform_id>(cl.clGetDeviceInfo, devices[0], CL_DEVICE_PLATFORM));
    if (platform == nullptr) return nullptr;
    if (std::find(devices.begin(), devices.end(), device) != devices.end()) devices = {device};
    const Capabilities* oldest = &platform->capabilities_of(devices[0]);
    for (cl_device_id other : devices) {
      const Capabilities& capabilities = platform->capabilities_of(other);
      if (capabilities.driver.version < oldest->driver.version) oldest = &capabilities;
    }
    return oldest;
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace clshim_core::dispatch
