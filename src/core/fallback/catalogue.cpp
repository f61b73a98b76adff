// Which fallback serves which function, and when.
#include <algorithm>
#include <utility>

#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

// ---- The driver comes first ----

// How drivers say that a device lacks something.
bool is_refusal(cl_int status) {
  return status == CL_INVALID_OPERATION || status == CL_INVALID_VALUE || status == CL_INVALID_DEVICE;
}

// Where the platform has the function and the device is older, the driver may well serve the call. If it refuses and
// so does the fallback, its own error stands.
template <Fn F, auto Implementation, class Result, class... Args>
Result native_first(const RouteTable& cl, Args... args) {
  const Pointer<F> native = get<F>(cl.native);
  if constexpr (takes_errcode<Result, Args...>()) {
    cl_int status = CL_INVALID_OPERATION;
    cl_int* const errcode = std::exchange(last_of(args...), &status);
    Result made = native != nullptr ? native(args...) : nullptr;
    const cl_int of_driver = status;
    if (made == nullptr && is_refusal(status)) made = Implementation(cl, args...);
    if (errcode != nullptr) *errcode = made == nullptr && native != nullptr ? of_driver : status;
    return made;
  } else if constexpr (std::is_same_v<Result, cl_int>) {
    const cl_int of_driver = native != nullptr ? native(args...) : CL_INVALID_OPERATION;
    const cl_int status = is_refusal(of_driver) ? Implementation(cl, args...) : of_driver;
    return status != CL_SUCCESS && native != nullptr ? of_driver : status;
  } else {
    return native != nullptr ? native(args...) : Implementation(cl, args...);
  }
}

// ---- Adapters ----
// Adapters make the native call, and help with the arguments that the driver's version does not know.

// Makes the call with the program's flags if the platform knows those, and with the older ones if that is refused.
// `call` leaves its error in `status`.
void* with_older_flags(const RouteTable& cl, cl_bitfield flags, std::optional<cl_bitfield> older, const cl_int& status,
                       cl_int* errcode, FunctionRef<void*(cl_bitfield flags)> call) {
  const bool is_tried = cl.platform_version >= 120;
  void* made = is_tried ? call(flags) : nullptr;
  if (made == nullptr && is_refusal(status) && older && !(is_tried && older == flags)) made = call(*older);
  if (errcode != nullptr) *errcode = status;
  return made;
}

// Nothing if they contradict each other.
std::optional<cl_bitfield> without_host_flags(cl_mem_flags flags) {
  const cl_mem_flags access = flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
  return (access & (access - 1)) == 0 ? std::optional(flags & ~access) : std::nullopt;
}

// For the calls that take an object and then memory flags.
template <Fn F, class Object, class... Rest>
cl_mem drop_host_flags(const RouteTable& cl, Object object, cl_mem_flags flags, Rest... rest) {
  cl_int status = CL_INVALID_VALUE;
  cl_int* const errcode = std::exchange(last_of(rest...), &status);
  const auto call = [&](cl_bitfield given) { return get<F>(cl.native)(object, given, rest...); };
  return static_cast<cl_mem>(with_older_flags(cl, flags, without_host_flags(flags), status, errcode, call));
}

template <Fn F, class... Rest>
void* map_invalidating_as_write(const RouteTable& cl, cl_command_queue queue, cl_mem object, cl_bool blocking,
                                cl_map_flags flags, Rest... rest) {
  std::optional<cl_bitfield> older = flags;
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0) {
    older = flags == CL_MAP_WRITE_INVALIDATE_REGION ? std::optional<cl_bitfield>(CL_MAP_WRITE) : std::nullopt;
  }
  cl_int status = CL_INVALID_VALUE;
  cl_int* const errcode = std::exchange(last_of(rest...), &status);
  const auto call = [&](cl_bitfield given) { return get<F>(cl.native)(queue, object, blocking, given, rest...); };
  return with_older_flags(cl, flags, older, status, errcode, call);
}

cl_int list_image_formats(const RouteTable& cl, cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                          cl_uint room, cl_image_format* formats, cl_uint* count) {
  const std::optional<cl_bitfield> known = cl.platform_version >= 120 ? flags : without_host_flags(flags);
  if (!known) return CL_INVALID_VALUE;
  const cl_int status = cl.native.clGetSupportedImageFormats(context, *known, type, room, formats, count);
  const bool is_newer_type =
      cl.version < 120 && type >= CL_MEM_OBJECT_IMAGE2D_ARRAY && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
  const bool is_newer_access = (flags & CL_MEM_KERNEL_READ_AND_WRITE) != 0 && type >= CL_MEM_OBJECT_IMAGE2D &&
                               type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (status != CL_INVALID_VALUE || (!is_newer_type && !is_newer_access) || (room == 0 && formats != nullptr))
    return status;
  if (count != nullptr) *count = 0;
  return CL_SUCCESS;
}

cl_mem refuse_image_from_buffer(const RouteTable& cl, cl_context context, cl_mem_flags flags,
                                const cl_image_format* format, const cl_image_desc* description, void* host,
                                cl_int* errcode) {
  cl_mem image = cl.native.clCreateImage(context, flags, format, description, host, errcode);
  const bool is_from_buffer =
      description != nullptr && description->image_type == CL_MEM_OBJECT_IMAGE2D && description->buffer != nullptr;
  if (is_from_buffer && !cl.has_image_from_buffer && errcode != nullptr && *errcode == CL_INVALID_IMAGE_DESCRIPTOR)
    *errcode = CL_INVALID_OPERATION;
  return image;
}

cl_int enqueue_range(const RouteTable& cl, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                     const cl_event* list, cl_event* event) {
  // The driver rejects more than three dimensions, and the arrays may not hold that many.
  const auto zeros_in = [&](const size_t* sizes) {
    return dimensions <= 3 ? static_cast<cl_uint>(std::count(sizes, sizes + dimensions, 0)) : 0;
  };
  if (offset != nullptr && cl.version < 110 && zeros_in(offset) == dimensions) offset = nullptr;
  if (offset != nullptr && cl.platform_version < 110 && dimensions <= 3) return CL_INVALID_GLOBAL_OFFSET;
  const cl_int status =
      cl.native.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, list, event);
  const bool refuses_size = status == CL_INVALID_GLOBAL_WORK_SIZE || status == CL_INVALID_VALUE;
  if (!refuses_size || (global != nullptr && zeros_in(global) == 0)) return status;
  if (count == 0 && list == nullptr && event == nullptr) return CL_SUCCESS;
  return cl.call<Fn::clEnqueueMarkerWithWaitList>(queue, count, list, event);
}

// Without it the driver synchronizes with graphics by itself, which is never wrong.
template <Fn F, class... Rest>
cl_context drop_user_sync(const RouteTable& cl, const cl_context_properties* properties, Rest... rest) {
  List<cl_context_properties> kept;
  const MemoryWatch memory;
  for (const auto* pair = properties; pair != nullptr && pair[0] != 0; pair += 2) {
    if (pair[0] == CL_CONTEXT_INTEROP_USER_SYNC) continue;
    kept.add(pair[0]);
    kept.add(pair[1]);
  }
  if (properties != nullptr) kept.add(0);
  if (memory.has_run_out()) return fail<cl_context>(CL_OUT_OF_HOST_MEMORY, rest...);
  return get<F>(cl.native)(kept.begin(), rest...);
}

template <Fn F, class Object>
cl_int query(const RouteTable& cl, Object object, cl_uint name, size_t room, void* value, size_t* size) {
  const auto ask = [&](auto... rest) { return get<F>(cl.native)(object, rest...); };
  return ask_or_answer(cl, F, object, ask, name, {room, value, size});
}

cl_int query_build(const RouteTable& cl, cl_program program, cl_device_id device, cl_uint name, size_t room,
                   void* value, size_t* size) {
  const auto ask = [&](auto... rest) { return cl.native.clGetProgramBuildInfo(program, device, rest...); };
  return ask_or_answer(cl, Fn::clGetProgramBuildInfo, program, ask, name, {room, value, size});
}

// ---- The catalogue ----

// Fills in a table's fallbacks. Of the offers for one function, the first that applies counts.
class Catalogue {
 public:
  explicit Catalogue(RouteTable& routes) : cl_(routes) {}

  void offer_equivalents();
  void offer_commands();
  void offer_adapters();

 private:
  // An emulation serves a function that the driver lacks or refuses, if the driver has what it needs.
  template <Fn F, FallbackFor<F>* Implementation>
  bool exact(bool is_possible, const char* note = "", clshim_support level = CLSHIM_SUPPORT_EXACT) {
    FallbackFor<F>* function = Implementation;
    if constexpr (function_of(F).since > kOldestVersion) function = native_first<F, Implementation>;
    return emulate(F, reinterpret_cast<void*>(function), note, level, is_possible);
  }

  template <Fn F, FallbackFor<F>* Implementation>
  void approximate(bool is_possible, const char* note) {
    exact<F, Implementation>(is_possible, note, CLSHIM_SUPPORT_APPROXIMATE);
  }

  // An adapter helps a function that the driver has with what is newer than the driver, up to that version.
  template <Fn F, FallbackFor<F>* Implementation>
  void adapter(Version below, const char* note = "") {
    adapt(F, reinterpret_cast<void*>(Implementation), note, below);
  }

  template <Fn F>
  void query_adapter() {
    adapter<F, query<F>>(300);
  }

  CLSHIM_NOT_INLINED bool emulate(Fn id, void* function, const char* note, clshim_support level, bool is_possible) {
    Fallback& chosen = cl_.fallbacks[index_of(id)];
    chosen.depends_on_device |= function_of(id).since > 110;
    const bool is_native = cl_.has(id) && cl_.version >= function_of(id).since;
    if (chosen || is_native || !is_possible) return false;
    chosen = {function, note, level, chosen.depends_on_device};
    has_leftovers_ |= level == CLSHIM_SUPPORT_APPROXIMATE;
    return true;
  }

  CLSHIM_NOT_INLINED void adapt(Fn id, void* function, const char* note, Version below) {
    Fallback& chosen = cl_.fallbacks[index_of(id)];
    const bool is_for_platform = id == Fn::clCreateContext || id == Fn::clCreateContextFromType;
    chosen.depends_on_device |= below > 110 && below != kAlways && !is_for_platform;
    Version version = is_for_platform ? cl_.platform_version : cl_.version;
    if (first_newer_name(id) != 0) version = cl_.reported_version;  // max_version hides no queries
    if (!chosen && cl_.has(id) && version < below)
      chosen = {function, note, CLSHIM_SUPPORT_NATIVE, chosen.depends_on_device};
  }

  template <Fn... Needed>
  bool has() const {
    return (cl_.has(Needed) && ...);
  }

  static constexpr Version kAlways = 9999;
  RouteTable& cl_;
  bool has_leftovers_ = false;
};

void Catalogue::offer_equivalents() {
  const char* const no_properties = "an empty property list only, which CL_MEM_PROPERTIES does not echo";
  exact<Fn::clCreateImage, create_image>(has<Fn::clCreateImage2D>(), "2D and 3D images only, not from a buffer");
  exact<Fn::clCreateImage2D, create_image_2d>(has<Fn::clCreateImage>());
  exact<Fn::clCreateImage3D, create_image_3d>(has<Fn::clCreateImage>());
  exact<Fn::clCreateFromGLTexture, create_from_gl_texture>(has<Fn::clCreateFromGLTexture2D>(),
                                                           "2D, rectangle, cube-face and 3D targets only");
  exact<Fn::clCreateFromGLTexture2D, create_from_gl_texture_2d>(has<Fn::clCreateFromGLTexture>());
  exact<Fn::clCreateFromGLTexture3D, create_from_gl_texture_3d>(has<Fn::clCreateFromGLTexture>());

  exact<Fn::clCreateCommandQueue, create_queue>(has<Fn::clCreateCommandQueueWithProperties>());
  exact<Fn::clCreateCommandQueueWithProperties, create_queue_with_properties>(
      cl_.create_queue_khr != nullptr || has<Fn::clCreateCommandQueue>(),
      "host queues only, and no hints without cl_khr_create_command_queue");
  exact<Fn::clCreateSampler, create_sampler>(has<Fn::clCreateSamplerWithProperties>());
  exact<Fn::clCreateSamplerWithProperties, create_sampler_with_properties>(has<Fn::clCreateSampler>(),
                                                                           "no mipmap properties");
  exact<Fn::clCreateBufferWithProperties, create_buffer_with_properties>(has<Fn::clCreateBuffer>(), no_properties);
  exact<Fn::clCreateImageWithProperties, create_image_with_properties>(
      has<Fn::clCreateImage>() || has<Fn::clCreateImage2D>(), no_properties);

  exact<Fn::clEnqueueMarker, enqueue_marker>(has<Fn::clEnqueueMarkerWithWaitList>());
  exact<Fn::clEnqueueBarrier, enqueue_barrier>(has<Fn::clEnqueueBarrierWithWaitList>());
  exact<Fn::clEnqueueTask, enqueue_task>(has<Fn::clEnqueueNDRangeKernel>(), "the event is that of an ND-range");

  exact<Fn::clCreateProgramWithIL, create_program_with_il>(cl_.create_program_with_il_khr != nullptr);
  exact<Fn::clGetKernelSubGroupInfo, get_sub_group_info>(has<Fn::clGetKernelSubGroupInfoKHR>(),
                                                         "the two queries of cl_khr_subgroups only");
  exact<Fn::clGetKernelSubGroupInfoKHR, get_sub_group_info_khr>(has<Fn::clGetKernelSubGroupInfo>());
  exact<Fn::clGetKernelSuggestedLocalWorkSize, suggest_local_size>(cl_.suggest_local_size_khr != nullptr);

  exact<Fn::clRetainDevice, retain_device>(true);
  exact<Fn::clReleaseDevice, release_device>(true);
  exact<Fn::clUnloadPlatformCompiler, unload_platform_compiler>(true);
  exact<Fn::clGetExtensionFunctionAddressForPlatform, look_up_in_driver>(cl_.own_lookup != nullptr);
}

// These enqueue commands of their own.
void Catalogue::offer_commands() {
  const char* const doubled = "a write of one block, and copies that double it; the event is that of the last";
  const char* const by_rows = "one command for each run of rows; the event is that of the last";
  // What the class Commands calls.
  const bool can_enqueue =
      has<Fn::clCreateBuffer, Fn::clEnqueueCopyBuffer, Fn::clGetCommandQueueInfo, Fn::clGetMemObjectInfo,
          Fn::clWaitForEvents, Fn::clRetainEvent, Fn::clReleaseEvent, Fn::clReleaseMemObject>();

  exact<Fn::clEnqueueWaitForEvents, enqueue_wait_for_events>(cl_.uncapped_barrier != nullptr &&
                                                             (cl_.version >= 120 || can_enqueue));
  has_leftovers_ |= exact<Fn::clEnqueueWaitForEvents, enqueue_wait_for_events>(can_enqueue, "in-order queues only");
  approximate<Fn::clEnqueueMarkerWithWaitList, enqueue_marker_with_wait_list>(
      can_enqueue && has<Fn::clEnqueueMarker>(), "with a wait list, the event may be that of a one-byte copy");
  approximate<Fn::clEnqueueBarrierWithWaitList, enqueue_barrier_with_wait_list>(
      can_enqueue && has<Fn::clEnqueueMarker, Fn::clEnqueueBarrier>(),
      "the event is that of a marker or of a one-byte copy");
  approximate<Fn::clEnqueueMigrateMemObjects, enqueue_migrate>(
      can_enqueue, "keeps the order but moves nothing; the driver migrates on first use");
  approximate<Fn::clEnqueueFillBuffer, enqueue_fill_buffer>(can_enqueue, doubled);
  approximate<Fn::clEnqueueFillImage, enqueue_fill_image>(
      can_enqueue && has<Fn::clEnqueueCopyBufferToImage, Fn::clEnqueueCopyImage>(), doubled);
  approximate<Fn::clEnqueueReadBufferRect, enqueue_read_rect>(can_enqueue && has<Fn::clEnqueueReadBuffer>(), by_rows);
  approximate<Fn::clEnqueueWriteBufferRect, enqueue_write_rect>(can_enqueue && has<Fn::clEnqueueWriteBuffer>(),
                                                                by_rows);
  approximate<Fn::clEnqueueCopyBufferRect, enqueue_copy_rect>(can_enqueue, by_rows);

  // These release what the others have kept.
  if (has_leftovers_) adapter<Fn::clFinish, finish_and_sweep>(kAlways);
  if (has_leftovers_ && !has<Fn::clSetEventCallback>()) {
    adapter<Fn::clReleaseCommandQueue, release_queue_and_sweep>(kAlways);
    adapter<Fn::clReleaseContext, sweep_and_release_context>(kAlways);
  }
}

void Catalogue::offer_adapters() {
  const char* const host_flags = "CL_MEM_HOST_* flags are checked, then dropped: not enforced and not reported back";
  const char* const map_flag = "CL_MAP_WRITE_INVALIDATE_REGION maps as CL_MAP_WRITE";
  adapter<Fn::clCreateBuffer, drop_host_flags<Fn::clCreateBuffer>>(120, host_flags);
  adapter<Fn::clCreateSubBuffer, drop_host_flags<Fn::clCreateSubBuffer>>(120, host_flags);
  adapter<Fn::clCreateImage2D, drop_host_flags<Fn::clCreateImage2D>>(120, host_flags);
  adapter<Fn::clCreateImage3D, drop_host_flags<Fn::clCreateImage3D>>(120, host_flags);
  adapter<Fn::clEnqueueMapBuffer, map_invalidating_as_write<Fn::clEnqueueMapBuffer>>(120, map_flag);
  adapter<Fn::clEnqueueMapImage, map_invalidating_as_write<Fn::clEnqueueMapImage>>(120, map_flag);
  adapter<Fn::clCreateContext, drop_user_sync<Fn::clCreateContext>>(120);
  adapter<Fn::clCreateContextFromType, drop_user_sync<Fn::clCreateContextFromType>>(120);
  adapter<Fn::clGetSupportedImageFormats, list_image_formats>(200);
  adapter<Fn::clCreateImage, refuse_image_from_buffer>(200);
  adapter<Fn::clEnqueueNDRangeKernel, enqueue_range>(110, "a global offset must be zero");
  adapter<Fn::clEnqueueNDRangeKernel, enqueue_range>(210);

  query_adapter<Fn::clGetPlatformInfo>();
  query_adapter<Fn::clGetDeviceInfo>();
  query_adapter<Fn::clGetContextInfo>();
  query_adapter<Fn::clGetCommandQueueInfo>();
  query_adapter<Fn::clGetMemObjectInfo>();
  query_adapter<Fn::clGetImageInfo>();
  query_adapter<Fn::clGetProgramInfo>();
  query_adapter<Fn::clGetEventInfo>();
  query_adapter<Fn::clGetEventProfilingInfo>();
  adapter<Fn::clGetProgramBuildInfo, query_build>(300);
}

}  // namespace

void choose_fallbacks(RouteTable& routes) {
  Catalogue catalogue(routes);
  catalogue.offer_equivalents();
  catalogue.offer_commands();
  catalogue.offer_adapters();
}

}  // namespace clshim_impl::core
