#include "core/owner.hpp"

#include "core/base/query.hpp"
#include "core/loading.hpp"

namespace clshim_impl::core {
namespace {

// The functions with which to ask about a handle: those of `functions`, or else those of its own dispatch table.
struct Queries {
  template <Fn F>
  Pointer<F> get() const {
    if (functions != nullptr) return clshim_impl::get<F>(*functions);
    return reinterpret_cast<Pointer<F>>(dispatch_table(handle.pointer)[function_of(F).slot]);
  }

  template <class Answer, Fn F, class Object>
  Answer ask(cl_uint name) const {
    return query_value<Answer>(get<F>(), static_cast<Object>(handle.pointer), name);
  }

  const clshim_symbols* functions;
  Handle handle;
};

cl_context context_behind(const Queries& cl) {
  switch (cl.handle.type) {
    case HandleType::context:
      return static_cast<cl_context>(cl.handle.pointer);
    case HandleType::memory:
      return cl.ask<cl_context, Fn::clGetMemObjectInfo, cl_mem>(CL_MEM_CONTEXT);
    case HandleType::sampler:
      return cl.ask<cl_context, Fn::clGetSamplerInfo, cl_sampler>(CL_SAMPLER_CONTEXT);
    case HandleType::program:
      return cl.ask<cl_context, Fn::clGetProgramInfo, cl_program>(CL_PROGRAM_CONTEXT);
    case HandleType::kernel:
      return cl.ask<cl_context, Fn::clGetKernelInfo, cl_kernel>(CL_KERNEL_CONTEXT);
    case HandleType::event:
      return cl.ask<cl_context, Fn::clGetEventInfo, cl_event>(CL_EVENT_CONTEXT);
    default:
      return nullptr;
  }
}

// Null for an object that belongs to a whole context.
cl_device_id single_device_behind(const Queries& cl) {
  if (cl.handle.type == HandleType::device) return static_cast<cl_device_id>(cl.handle.pointer);
  if (cl.handle.type != HandleType::queue) return nullptr;
  return cl.ask<cl_device_id, Fn::clGetCommandQueueInfo, cl_command_queue>(CL_QUEUE_DEVICE);
}

List<cl_device_id> devices_behind(const Queries& cl) {
  List<cl_device_id> devices;
  if (cl_device_id device = single_device_behind(cl)) {
    devices.add(device);
  } else if (cl_context context = context_behind(cl)) {
    const auto get_info = cl.get<Fn::clGetContextInfo>();
    const std::size_t count = query_size(get_info, context, CL_CONTEXT_DEVICES) / sizeof(void*);
    if (count > 0 && devices.add_zeros(count)) {
      get_info(context, CL_CONTEXT_DEVICES, count * sizeof(void*), devices.begin(), nullptr);
    }
  }
  return devices;
}

// A sub-device is served like its root device. Null for a device that is neither.
const Driver* driver_of_device(const Platform& platform, const Devices& devices, cl_device_id device) {
  constexpr cl_device_info kParentDeviceExt = 0x4054;
  constexpr int kMostParents = 16;
  const cl_device_info parent = platform.version >= 120 ? cl_device_info{CL_DEVICE_PARENT_DEVICE} : kParentDeviceExt;
  for (int depth = 0; device != nullptr && depth < kMostParents; ++depth) {
    for (const Device& root : devices.all) {
      if (root.id == device) return root.driver;
    }
    device = query_value<cl_device_id>(platform.without_devices.native.clGetDeviceInfo, device, parent);
  }
  return nullptr;
}

// Where a call concerns several devices, it is served as on the oldest of those that can serve it.
const Driver* more_fitting(Fn function, const Driver* one, const Driver* other) {
  if (one == nullptr || other == nullptr) return one != nullptr ? one : other;
  const auto rank = [&](const Driver* driver) {
    return std::pair(driver->support(function).level == CLSHIM_SUPPORT_UNAVAILABLE, driver->version);
  };
  return rank(other) < rank(one) ? other : one;
}

const Driver* choose_among_drivers(const Platform& platform, Fn function, Handle handle, cl_device_id named) {
  const Devices& devices = *platform.devices;
  const List<cl_device_id> concerned = devices_behind({&platform.without_devices.native, handle});
  const bool is_narrowed = named != nullptr && concerned.contains(named);
  const Driver* fitting = nullptr;
  for (cl_device_id device : concerned) {
    if (is_narrowed && device != named) continue;
    fitting = more_fitting(function, fitting, driver_of_device(platform, devices, device));
  }
  if (fitting != nullptr) return fitting;
  for (const Owned<Driver>& any : devices.drivers) fitting = more_fitting(function, fitting, any.get());
  return fitting;
}

constexpr bool concerns_no_device(Fn function) {
  return function == Fn::clGetPlatformInfo || function == Fn::clUnloadPlatformCompiler ||
         function == Fn::clGetExtensionFunctionAddressForPlatform;
}

}  // namespace

Platform* find_platform(cl_platform_id id) {
  for (const Owned<Platform>& platform : loaded().platforms) {
    if (platform->found.id == id) return platform.get();
  }
  return id == nullptr ? loaded().default_platform : nullptr;
}

Platform* find_owner(Handle handle) {
  const Loaded& all = loaded();
  if (handle.is_null() || all.platforms.is_empty()) return nullptr;
  if (handle.pointer == nullptr || handle.type == HandleType::platform) {
    return find_platform(static_cast<cl_platform_id>(handle.pointer));
  }
  if (all.platforms.size() == 1) return all.platforms[0].get();

  // The handle's dispatch table tells its platform, unless several have that table. Otherwise the driver is asked.
  Platform* with_that_table = nullptr;
  int matches = 0;
  for (const Owned<Platform>& platform : all.platforms) {
    if (!all.can_read_handles || platform->table != dispatch_table(handle.pointer)) continue;
    with_that_table = platform.get();
    ++matches;
  }
  if (matches == 1) return with_that_table;

  Queries cl{all.source.is_direct() ? nullptr : &all.source.exports, handle};
  if (with_that_table != nullptr) cl.functions = &with_that_table->without_devices.native;
  const List<cl_device_id> devices = devices_behind(cl);
  if (devices.is_empty() || devices[0] == nullptr) return nullptr;
  auto* const id = query_value<cl_platform_id>(cl.get<Fn::clGetDeviceInfo>(), devices[0], CL_DEVICE_PLATFORM);
  return id != nullptr ? find_platform(id) : nullptr;
}

const Driver* find_driver(Fn function, Handle handle, cl_device_id device) {
  Platform* const platform = find_owner(handle);
  if (platform == nullptr) return nullptr;
  // If another thread is listing the devices, only clCreateContextFromType waits for it. Any other call may come from a
  // thread of the driver, for which that listing is waiting.
  const Devices* const devices = concerns_no_device(function)
                                     ? platform->devices.load()
                                     : list_devices(*platform, function == Fn::clCreateContextFromType);
  if (devices == nullptr) return &platform->without_devices;
  if (devices->drivers.size() == 1) return devices->drivers[0].get();
  return choose_among_drivers(*platform, function, handle, device);
}

}  // namespace clshim_impl::core
