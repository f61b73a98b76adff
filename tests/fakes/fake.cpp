// The functions of a fake: enough of OpenCL to list devices, make objects and pass the guard's trial.
#include "fake.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

#include "behaviour.hpp"
#include "core/functions.hpp"
#include "kit/base.hpp"
#include "objects.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace fake {
namespace {

using clshim_impl::Fn;

// The last three arguments of a query.
struct Answer {
  size_t room;
  void* value;
  size_t* size;

  cl_int bytes(const void* data, size_t count) const {
    if (value != nullptr && room < count) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, data, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  cl_int operator()(const std::string& text) const { return bytes(text.c_str(), text.size() + 1); }
  cl_int operator()(const std::vector<cl_device_id>& list) const {
    return bytes(list.data(), list.size() * sizeof(void*));
  }
  cl_int handle(void* object) const { return bytes(&object, sizeof object); }
  template <class Number>
  cl_int number(Number number) const {
    return bytes(&number, sizeof number);
  }
};

// The device's item in a setting that has one for each.
std::string own_item(const char* key, const void* device) {
  const auto index = std::find(world().devices.begin(), world().devices.end(), device) - world().devices.begin();
  return setting_list(key).at(static_cast<size_t>(index));
}

cl_platform_id platform_of(cl_device_id device) {
  return world().twin != nullptr && device == world().devices.back() ? world().twin : world().platform;
}

// Query names are unique across objects, so one function serves all.
cl_int query(const void* asked, cl_uint name, Answer answer) {
  const Object& object = world()[asked != nullptr ? asked : world().platform];
  const bool is_twin = asked != nullptr && asked == world().twin;
  switch (name) {
    case CL_PLATFORM_NAME:
      return answer(setting("name", "Fake") + (is_twin ? " twin" : ""));
    case CL_PLATFORM_VERSION:
      if (is_twin) return answer("OpenCL " + setting("twin") + " fake");
      return answer(setting("version_text", ("OpenCL " + setting("version", "3.0") + " fake").c_str()));
    case CL_PLATFORM_EXTENSIONS:
      if (setting("info") == "unlisted") return answer("");
      return answer(world().is_opaque && setting("claims_icd").empty() ? "" : "cl_khr_icd");
    case 0x0920:
      return answer(setting("suffix", "FAKE"));
    case CL_PLATFORM_VENDOR:
    case CL_DEVICE_VENDOR:
      return answer(setting("vendor", "Fakes"));
    case CL_DEVICE_NAME:
      return answer(setting("device_name", (setting("name", "Fake") + " device").c_str()));
    case CL_DEVICE_UUID_KHR:
      return answer.bytes((own_item("uuids", asked) + std::string(16, '\0')).data(), 16);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
      return answer.number(
          cl_device_pci_bus_info_khr{0, static_cast<cl_uint>(std::stoi(own_item("buses", asked))), 0, 0});
    case 0x4008:  // NVIDIA's bus
      return answer.number(std::stoi(own_item("buses", asked)));
    case 0x4009:  // its slot and function
      return answer.number(2 * 8 + 1);
    case CL_DEVICE_BOARD_NAME_AMD:
      return answer(setting("board_name"));
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return answer.number<cl_bool>(setting("unified").empty() ? CL_FALSE : CL_TRUE);
    case CL_DEVICE_VERSION:
      if (!setting("device_version_text").empty()) return answer(setting("device_version_text"));
      return answer(setting("version_text", ("OpenCL " + object.version + " fake").c_str()));
    case CL_DRIVER_VERSION:
      return answer(setting("driver_version", "1"));
    case CL_DEVICE_EXTENSIONS:
      return answer(setting("extensions") + (asked == world().devices.back() ? setting("last_extensions") : ""));
    case CL_DEVICE_TYPE:
      return answer.number<cl_device_type>(setting("type") == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    case CL_DEVICE_PLATFORM:
      return answer.handle(platform_of(object.devices[0]));
    case CL_DEVICE_PARENT_DEVICE:
      return answer.handle(object.devices[0] != asked ? object.devices[0] : nullptr);
    case CL_DEVICE_AVAILABLE:
      return answer.number<cl_bool>(setting("busy").empty() ? CL_TRUE : CL_FALSE);
    case CL_DEVICE_COMPILER_AVAILABLE:
      return answer.number<cl_bool>(CL_TRUE);
    case CL_DEVICE_IMAGE_SUPPORT:
      return answer.number<cl_bool>(setting("claims_images").empty() ? CL_FALSE : CL_TRUE);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return answer.number<cl_ulong>(std::stoull(setting("memory", "1024")) << 20U);
    case CL_CONTEXT_DEVICES:
    case CL_PROGRAM_DEVICES:
      return answer(object.devices);
    case CL_QUEUE_DEVICE:
      return answer.handle(object.devices[0]);
    case CL_QUEUE_PROPERTIES:
      return answer.number(object.flags);
    case CL_QUEUE_CONTEXT:
    case CL_MEM_CONTEXT:
    case CL_SAMPLER_CONTEXT:
    case CL_PROGRAM_CONTEXT:
    case CL_KERNEL_CONTEXT:
    case CL_EVENT_CONTEXT:
      return answer.handle(object.context);
    case CL_EVENT_COMMAND_QUEUE:
      return answer.handle(object.queue);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return answer.number<cl_int>(object.is_in_use ? CL_QUEUED : CL_COMPLETE);
    case CL_MEM_TYPE:
      return answer.number(static_cast<cl_mem_object_type>(object.flags));
    case CL_MEM_SIZE:
      return answer.number<size_t>(1U << 30);
    case CL_IMAGE_WIDTH:
    case CL_IMAGE_HEIGHT:
      return answer.number<size_t>(16384);
    case CL_IMAGE_ELEMENT_SIZE:
      return answer.number<size_t>(4);
    case CL_IMAGE_FORMAT:
      return answer.number(cl_image_format{CL_RGBA, CL_UNORM_INT8});
    case CL_PROGRAM_BINARY_SIZES:
      return answer.number(setting("binary", "binary").size());
    case CL_PROGRAM_BINARIES:
      setting("binary", "binary").copy(*static_cast<char**>(answer.value), std::string::npos);
      return CL_SUCCESS;
    default:
      return CL_INVALID_VALUE;
  }
}

template <class Handle>
cl_int list(const std::vector<Handle>& all, cl_int if_empty, cl_uint room, Handle* to, cl_uint* count) {
  if (all.empty()) return if_empty;  // leaving the count unwritten, as some drivers do
  if (to != nullptr) std::copy_n(all.begin(), std::min<size_t>(room, all.size()), to);
  if (count != nullptr) *count = static_cast<cl_uint>(all.size());
  return CL_SUCCESS;
}

// The functions that do more than make an object or an event. The last overload stands for all others.
template <Fn>
struct Tag {};
struct Ordinary {};

cl_int act(Tag<Fn::clGetPlatformIDs> /*tag*/, cl_uint room, cl_platform_id* to, cl_uint* count) {
  std::vector platforms = {world().platform, world().twin};
  platforms.resize(setting("platforms") == "0" ? 0 : world().twin != nullptr ? 2 : 1);
  return list(platforms, -1001, room, to, count);
}
cl_int act(Tag<Fn::clGetDeviceIDs> /*tag*/, cl_platform_id platform, cl_device_type type, cl_uint room,
           cl_device_id* to, cl_uint* count) {
  const bool matches = (type & (setting("type") == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU)) != 0;
  std::vector<cl_device_id> devices;
  for (cl_device_id device : world().devices) {
    if (matches && (platform == nullptr || platform == platform_of(device))) devices.push_back(device);
  }
  return list(devices, CL_DEVICE_NOT_FOUND, room, to, count);
}
void* act(Tag<Fn::clGetExtensionFunctionAddress> /*tag*/, const char* name) { return look_up(name); }
void* act(Tag<Fn::clGetExtensionFunctionAddressForPlatform> /*tag*/, cl_platform_id /*platform*/, const char* name) {
  return look_up(name);
}
cl_int act(Tag<Fn::clGetProgramBuildInfo> /*tag*/, cl_program /*program*/, cl_device_id /*device*/, cl_uint name,
           size_t room, void* value, size_t* size) {
  return name == CL_PROGRAM_BUILD_LOG ? Answer{room, value, size}(setting("build_log")) : CL_SUCCESS;
}
// Its last device drives the GL context, and all can share with it.
cl_int act(Tag<Fn::clGetGLContextInfoKHR> /*tag*/, const cl_context_properties* /*properties*/, cl_uint name,
           size_t room, void* value, size_t* size) {
  constexpr cl_uint kCurrentDevice = 0x2006;
  const Answer answer{room, value, size};
  return name == kCurrentDevice ? answer.handle(world().devices.back()) : answer(world().devices);
}
template <Fn F, class Handle>
cl_int act(Tag<F> /*tag*/, Handle* handle, cl_uint name, size_t room, void* value, size_t* size) {
  return query(handle, name, {room, value, size});
}
template <Fn F, class... A>
Ordinary act(Tag<F> /*tag*/, A... /*arguments*/) {
  return {};
}

// A new object takes after the arguments of the call that makes it.
template <class Other>
void inherit(Object& /*child*/, Other /*argument*/) {}
void inherit(Object& child, cl_device_id device) { child.devices = {device}; }
void inherit(Object& child, const cl_image_format* /*format*/) { child.flags = CL_MEM_OBJECT_IMAGE2D; }
void inherit(Object& child, cl_context context) {
  child.context = context;
  child.devices = world()[context].devices;
}
void inherit(Object& child, cl_program program) { inherit(child, world()[program].context); }
void inherit(Object& child, cl_command_queue queue) {
  child = world()[queue];
  child.queue = queue;
}

template <class Pointer>
Pointer as(std::uint64_t value) {
  return reinterpret_cast<Pointer>(static_cast<std::uintptr_t>(value));
}

void complete(Fn function, Object& made, const std::uint64_t* arguments) {
  if (function == Fn::clCreateContext) {
    made.devices.assign(as<cl_device_id*>(arguments[2]), as<cl_device_id*>(arguments[2]) + arguments[1]);
  }
  if (function == Fn::clCreateContextFromType) made.devices = world().devices;
  if (function == Fn::clCreateCommandQueue) made.flags = arguments[2];
  if (function == Fn::clCreateBuffer) made.flags = CL_MEM_OBJECT_BUFFER;
  if (function == Fn::clEnqueueReadBuffer && arguments[4] == sizeof(cl_int)) {
    *as<cl_int*>(arguments[5]) = setting("wrong").empty() ? 42 : 41;
  }
}

// The first fault among a call's handles, those in its wait list included. Null is left to the function.
class HandleCheck {
 public:
  explicit HandleCheck(const char* function) : function_(function) {}

  template <class Argument>
  void operator()([[maybe_unused]] Argument argument) {
    if constexpr (kType<Argument> != 0) {
      if (argument != nullptr) note(world().check(function_, argument, kType<Argument>));
      if (argument != nullptr && (kType<Argument> == kType<cl_mem> || kType<Argument> == kType<cl_event>))
        used.push_back(argument);
    }
  }
  void operator()(cl_uint count) { count_ = count; }
  void operator()(const cl_event* list) {
    for (cl_uint i = 0; list != nullptr && i < count_; ++i) (*this)(list[i]);
  }

  cl_int error = CL_SUCCESS;
  std::vector<const void*> used;

 private:
  void note(cl_int result) { error = error != CL_SUCCESS ? error : result; }

  const char* function_;
  cl_uint count_ = 0;
};

cl_int act(Tag<Fn::clSetEventCallback> /*tag*/, cl_event event, cl_int state,
           void(CL_CALLBACK* notify)(cl_event, cl_int, void*), void* data) {
  if (notify != nullptr) world().call_at_end(event, [=] { notify(event, state, data); });
  return CL_SUCCESS;
}

bool is_refused_for_old_device(Fn function, const Object& made) {
  const auto is_old = [&](cl_device_id device) { return world()[device].version == "1.1"; };
  return function_of(function).since > 110 && !setting("strict").empty() &&
         std::any_of(made.devices.begin(), made.devices.end(), is_old);
}

void open_backend_if_due([[maybe_unused]] const char* function) {
#ifndef _WIN32
  static const auto* const due = new std::string(setting("backend_at"));  // never freed, for calls at exit
  if (*due == function) dlopen("libbackend.so", RTLD_NOW);
#endif
}

void count_reference(const char* name, const void* handle) {
  const std::string_view function = name;
  const std::lock_guard lock(world().mutex);
  const bool is_root = std::count(world().devices.begin(), world().devices.end(), handle) != 0;
  if (!is_root && function.rfind("clRetain", 0) == 0) ++world()[handle].references;
  if (!is_root && function.rfind("clRelease", 0) == 0) world().release(name, handle);
}

void track_command(std::string_view function, const std::vector<const void*>& used, Object& event) {
  const std::lock_guard lock(world().mutex);
  if (function == "clFinish" || function == "clWaitForEvents") world().finish_commands();
  if (function.rfind("clEnqueue", 0) != 0) return;
  event.is_in_use = world().is_fragile;
  for (const void* handle : used) {
    world()[handle].is_in_use = world().is_fragile;
    event.depth = std::max(event.depth, world()[handle].depth);
  }
  world().longest_chain = std::max(world().longest_chain, ++event.depth);
}

template <Fn, class>
struct Implementation;
template <Fn F, class R, class... A>
struct Implementation<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) { return named(function_of(F).name(), args...); }

  static R named(const char* name, A... args) {
    const cl_int error = enter(name, {bits(args)...});
    open_backend_if_due(name);
    if (is_echoing()) return echo();
    if (error != CL_SUCCESS) return clshim_impl::fail<R>(error, args...);
    HandleCheck check(name);
    (check(args), ...);
    if (check.error != CL_SUCCESS) return clshim_impl::fail<R>(check.error, args...);
    if constexpr (!std::is_same_v<decltype(act(Tag<F>(), args...)), Ordinary>) {
      return act(Tag<F>(), args...);
    } else {
      Object made{};
      (inherit(made, args), ...);
      if (is_refused_for_old_device(F, made)) return clshim_impl::fail<R>(CL_INVALID_OPERATION, args...);
      const std::uint64_t arguments[6 + sizeof...(A)] = {bits(args)...};
      complete(F, made, arguments);
      track_command(name, check.used, made);
      count_reference(name, as<void*>(arguments[0]));
      if constexpr (std::is_pointer_v<R>) {
        clshim_impl::fail<R>(CL_SUCCESS, args...);
        return static_cast<R>(world().add(made, kType<R>));
      } else {
        (hand_out(made, args), ...);
        return R();
      }
    }
  }

  static R echo() {
    if constexpr (std::is_pointer_v<R>) {
      return reinterpret_cast<R>(std::intptr_t{kEcho});
    } else {
      return static_cast<R>(kEcho);
    }
  }
  template <class Other>
  static void hand_out(const Object& /*made*/, Other /*argument*/) {}
  static void hand_out(const Object& made, cl_event* event) {
    if (event != nullptr) *event = static_cast<cl_event>(world().add(made, kType<cl_event>));
  }
  static void hand_out(const Object& made, cl_device_id* sub_device) {
    if (sub_device != nullptr) *sub_device = static_cast<cl_device_id>(world().add(made, kType<cl_device_id>));
  }
};

// The KHR twin of a core function, recorded as "KHR".
template <Fn F, class R, class... A>
R CL_API_CALL twin(A... args) {
  return Implementation<F, clshim_impl::Pointer<F>>::named("KHR", args...);
}
template <Fn F>
void* twin_of() {
  const clshim_impl::Pointer<F> function = &twin<F>;
  return reinterpret_cast<void*>(function);
}

void* CL_API_CALL icd2_look_up(cl_platform_id /*platform*/, const char* name) {
  const auto id = clshim_impl::find_function(name);
  return id && !is_null(name) ? get(functions, *id) : nullptr;
}

cl_int CL_API_CALL icd2_set_data(cl_platform_id platform, void* data) {
  world()[platform].dispatch_data = data;
  return enter("clIcdSetPlatformDispatchDataKHR", {});
}

}  // namespace

#define FAKE_ROW(name, slot, since, extension, result, arity, parameters) \
  &Implementation<Fn::name, clshim_impl::Pointer<Fn::name>>::call,
constexpr clshim_symbols functions = {CLSHIM_ENTRY_POINTS(FAKE_ROW)};
#undef FAKE_ROW

void* look_up(const char* name) {
  const std::string wanted = name;
  if (wanted == "clIcdGetPlatformIDsKHR" && setting("icd") != "0") return get(functions, Fn::clGetPlatformIDs);
  if (wanted == "clGetPlatformInfo" && setting("info") != "table") return get(functions, Fn::clGetPlatformInfo);
  if (wanted == "clOwnExtension" + setting("suffix", "FAKE")) return twin_of<Fn::clFinish>();
  if (!setting("icd2").empty() && wanted == "clIcdGetFunctionAddressForPlatformKHR") {
    return reinterpret_cast<void*>(&icd2_look_up);
  }
  if (!setting("icd2").empty() && wanted == "clIcdSetPlatformDispatchDataKHR") {
    return reinterpret_cast<void*>(&icd2_set_data);
  }
  if (setting("extensions").empty()) return nullptr;
  if (wanted == "clCreateCommandQueueWithPropertiesKHR") return twin_of<Fn::clCreateCommandQueueWithProperties>();
  if (wanted == "clCreateProgramWithILKHR") return twin_of<Fn::clCreateProgramWithIL>();
  if (wanted == "clGetKernelSuggestedLocalWorkSizeKHR") return twin_of<Fn::clGetKernelSuggestedLocalWorkSize>();
  const auto id = clshim_impl::find_function(name);
  return id && !function_of(*id).is_core() ? get(functions, *id) : nullptr;
}

}  // namespace fake
