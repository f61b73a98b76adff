// Finds the platform and device behind any handle, whoever made it. There is no table of handles to go stale.
#include "base/query.hpp"
#include "dispatch/machine.hpp"

namespace clshim::dispatch {
namespace {

// The devices of an object, by OpenCL 1.0 queries.
std::vector<cl_device_id> devices_of(const clshim_symbols& cl, Kind kind, void* handle) {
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
  switch (kind) {
    case Kind::device:
      return {static_cast<cl_device_id>(handle)};
    case Kind::context:
      return context_devices(static_cast<cl_context>(handle));
    case Kind::queue:
      return queue_device(static_cast<cl_command_queue>(handle));
    case Kind::memory:
      return in_context(cl.clGetMemObjectInfo, static_cast<cl_mem>(handle), CL_MEM_CONTEXT);
    case Kind::sampler:
      return in_context(cl.clGetSamplerInfo, static_cast<cl_sampler>(handle), CL_SAMPLER_CONTEXT);
    case Kind::program:
      return in_context(cl.clGetProgramInfo, static_cast<cl_program>(handle), CL_PROGRAM_CONTEXT);
    case Kind::kernel:
      return in_context(cl.clGetKernelInfo, static_cast<cl_kernel>(handle), CL_KERNEL_CONTEXT);
    case Kind::event: {
      auto* const event = static_cast<cl_event>(handle);
      auto* const queue = query_value<cl_command_queue>(cl.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
      return queue != nullptr ? queue_device(queue) : in_context(cl.clGetEventInfo, event, CL_EVENT_CONTEXT);
    }
    default:
      return {};
  }
}

// The functions that can be asked about `handle` before its platform is known.
clshim_symbols queries_for(const Machine& loaded, void* handle) {
  const bool is_direct = loaded.source.is_direct();
  const auto is_opaque = [](const Platform& platform) { return platform.table == nullptr; };
  if (std::none_of(loaded.platforms.begin(), loaded.platforms.end(), is_opaque)) {
    for (const Platform& platform : loaded.platforms) {
      if (platform.table == dispatch_table(handle)) return platform.profiles[0].backend.native;
    }
  }
  clshim_symbols queries = kRefusals;
  for (const Fn id : {Fn::clGetDeviceInfo, Fn::clGetContextInfo, Fn::clGetCommandQueueInfo, Fn::clGetMemObjectInfo,
                      Fn::clGetSamplerInfo, Fn::clGetProgramInfo, Fn::clGetKernelInfo, Fn::clGetEventInfo}) {
    void* address = is_direct ? dispatch_table(handle)[function_of(id).slot] : get(loaded.source.exports, id);
    if (address != nullptr) set(queries, id, address);
  }
  return queries;
}

}  // namespace

const Platform* Machine::platform_of(cl_platform_id id) const {
  const auto found =
      std::find_if(platforms.begin(), platforms.end(), [&](const Platform& p) { return p.found.id == id; });
  return found != platforms.end() ? &*found : nullptr;
}

const Profile* Machine::profile_of(const Subject& subject, cl_device_id device) const {
  if (subject.is_null() || platforms.empty()) return nullptr;
  if (subject.handle == nullptr) return &platforms[0].oldest_profile();
  if (subject.kind == Kind::platform) {
    const Platform* platform = platform_of(static_cast<cl_platform_id>(subject.handle));
    return platform != nullptr ? &platform->oldest_profile() : nullptr;
  }
  if (platforms.size() == 1 && platforms[0].profiles.size() == 1) return platforms[0].profiles.data();
  for (const Key& key : keys) {
    if (key.table == dispatch_table(subject.handle)) return key.profile;
  }

  try {
    const clshim_symbols cl = queries_for(*this, subject.handle);
    std::vector<cl_device_id> devices = devices_of(cl, subject.kind, subject.handle);
    if (devices.empty() || devices[0] == nullptr) return nullptr;
    const Platform* platform =
        platform_of(query_value<cl_platform_id>(cl.clGetDeviceInfo, devices[0], CL_DEVICE_PLATFORM));
    if (platform == nullptr) return nullptr;
    if (std::find(devices.begin(), devices.end(), device) != devices.end()) devices = {device};
    const Profile* oldest = &platform->profile_of(devices[0]);
    for (cl_device_id other : devices) {
      const Profile& profile = platform->profile_of(other);
      if (profile.backend.version < oldest->backend.version) oldest = &profile;
    }
    return oldest;
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace clshim::dispatch
