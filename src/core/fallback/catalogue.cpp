// Which fallback serves which function, and when.
#include <array>

#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {

// ---- Adapters ----
// Adapters make the native call, with the arguments translated that the driver's version does not know.

// For the calls that take an object and then memory flags.
template <Fn F, class Result, class Object, class... Rest>
Result drop_host_flags(const RouteTable& cl, Object object, cl_mem_flags flags, Rest... rest) {
  const cl_mem_flags access = flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
  const bool has_several = (access & (access - 1)) != 0;
  return has_several ? fail<Result>(CL_INVALID_VALUE, rest...) : get<F>(cl.native)(object, flags & ~access, rest...);
}

template <Fn F, class... Rest>
void* map_invalidating_as_write(const RouteTable& cl, cl_command_queue queue, cl_mem object, cl_bool blocking,
                                cl_map_flags flags, Rest... rest) {
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0) {
    if ((flags & (CL_MAP_READ | CL_MAP_WRITE)) != 0) return fail<void*>(CL_INVALID_VALUE, rest...);
    flags ^= CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_WRITE;
  }
  return get<F>(cl.native)(queue, object, blocking, flags, rest...);
}

template <class... Rest>
cl_int drop_zero_offset(const RouteTable& cl, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                        const size_t* offset, Rest... rest) {
  const auto is_shifted = [](size_t value) { return value != 0; };
  // The driver rejects more than three dimensions, and the array may not hold that many.
  if (offset != nullptr && dimensions <= 3 && std::any_of(offset, offset + dimensions, is_shifted)) {
    return CL_INVALID_GLOBAL_OFFSET;
  }
  return cl.native.clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, rest...);
}

namespace {

// ---- The catalogue ----

template <Fn F, FallbackFor<F>* Implementation>
constexpr Fallback serving(clshim_support level, const char* note = "") {
  return {F, level, [] { return reinterpret_cast<void*>(Implementation); }, note};
}

using Needs = bool (*)(const RouteTable& routes);

template <Fn F, FallbackFor<F>* Implementation>
constexpr Fallback exact(Needs has_what_it_needs, const char* note = "") {
  Fallback row = serving<F, Implementation>(CLSHIM_SUPPORT_EXACT, note);
  row.has_what_it_needs = has_what_it_needs;
  return row;
}

constexpr Fallback with_leftovers(Fallback row) {
  row.keeps_leftovers = true;
  return row;
}

// All of these enqueue commands of their own.
template <Fn F, FallbackFor<F>* Implementation>
constexpr Fallback approximate(Needs has_what_it_needs, const char* note) {
  Fallback row = with_leftovers(exact<F, Implementation>(has_what_it_needs, note));
  row.level = CLSHIM_SUPPORT_APPROXIMATE;
  return row;
}

template <Fn F, FallbackFor<F>* Implementation>
constexpr Fallback adapter(Version below, const char* note) {
  Fallback row = serving<F, Implementation>(CLSHIM_SUPPORT_NATIVE, note);
  row.adapts_below = below;
  return row;
}

template <Fn F>
constexpr Fallback host_flags_adapter() {
  return adapter<F, drop_host_flags<F>>(
      120, "CL_MEM_HOST_* flags are checked, then dropped: not enforced and not reported back");
}

template <Fn F>
constexpr Fallback map_adapter() {
  return adapter<F, map_invalidating_as_write<F>>(120, "CL_MAP_WRITE_INVALIDATE_REGION maps as CL_MAP_WRITE");
}

template <Fn... Needed>
bool needs(const RouteTable& routes) {
  return (routes.has(Needed) && ...);
}

// What the class Commands calls.
bool can_enqueue(const RouteTable& routes) {
  return needs<Fn::clCreateBuffer, Fn::clEnqueueCopyBuffer, Fn::clGetCommandQueueInfo, Fn::clGetMemObjectInfo,
               Fn::clWaitForEvents, Fn::clRetainEvent, Fn::clReleaseEvent, Fn::clReleaseMemObject>(routes);
}

template <Fn... Needed>
bool enqueues(const RouteTable& routes) {
  return can_enqueue(routes) && needs<Needed...>(routes);
}

constexpr char kNoProperties[] = "an empty property list only, which CL_MEM_PROPERTIES does not echo";
constexpr char kStaged[] = "copies from a staging buffer; the event is that of the last copy";
constexpr char kRowByRow[] = "one command for each run of rows; the event is that of the last";

// At most one row applies to a function on any driver, so their order does not matter.
constexpr Fallback kCatalogue[] = {
    exact<Fn::clCreateImage, create_image>(needs<Fn::clCreateImage2D>, "2D and 3D images only, not from a buffer"),
    exact<Fn::clCreateImage2D, create_image_2d>(needs<Fn::clCreateImage>),
    exact<Fn::clCreateImage3D, create_image_3d>(needs<Fn::clCreateImage>),
    exact<Fn::clCreateFromGLTexture, create_from_gl_texture>(needs<Fn::clCreateFromGLTexture2D>,
                                                             "2D, rectangle, cube-face and 3D targets only"),
    exact<Fn::clCreateFromGLTexture2D, create_from_gl_texture_2d>(needs<Fn::clCreateFromGLTexture>),
    exact<Fn::clCreateFromGLTexture3D, create_from_gl_texture_3d>(needs<Fn::clCreateFromGLTexture>),

    exact<Fn::clCreateCommandQueue, create_queue>(needs<Fn::clCreateCommandQueueWithProperties>),
    exact<Fn::clCreateCommandQueueWithProperties, create_queue_with_properties>(
        [](const RouteTable& cl) { return cl.create_queue_khr != nullptr || cl.has(Fn::clCreateCommandQueue); },
        "host queues only, and no hints without cl_khr_create_command_queue"),
    exact<Fn::clCreateSampler, create_sampler>(needs<Fn::clCreateSamplerWithProperties>),
    exact<Fn::clCreateSamplerWithProperties, create_sampler_with_properties>(needs<Fn::clCreateSampler>,
                                                                             "no mipmap properties"),
    exact<Fn::clCreateBufferWithProperties, create_buffer_with_properties>(needs<Fn::clCreateBuffer>, kNoProperties),
    exact<Fn::clCreateImageWithProperties, create_image_with_properties>(
        [](const RouteTable& cl) { return cl.has(Fn::clCreateImage) || cl.has(Fn::clCreateImage2D); }, kNoProperties),

    exact<Fn::clEnqueueMarker, enqueue_marker>(needs<Fn::clEnqueueMarkerWithWaitList>),
    exact<Fn::clEnqueueBarrier, enqueue_barrier>(needs<Fn::clEnqueueBarrierWithWaitList>),
    exact<Fn::clEnqueueWaitForEvents, enqueue_wait_for_events>(
        [](const RouteTable& cl) { return cl.uncapped_barrier != nullptr && (cl.version >= 120 || can_enqueue(cl)); }),
    with_leftovers(exact<Fn::clEnqueueWaitForEvents, enqueue_wait_for_events>(
        [](const RouteTable& cl) { return cl.uncapped_barrier == nullptr && can_enqueue(cl); },
        "in-order queues only")),
    approximate<Fn::clEnqueueMarkerWithWaitList, enqueue_marker_with_wait_list>(
        enqueues<Fn::clEnqueueMarker>, "with a wait list, the event may be that of a one-byte copy"),
    approximate<Fn::clEnqueueBarrierWithWaitList, enqueue_barrier_with_wait_list>(
        enqueues<Fn::clEnqueueMarker, Fn::clEnqueueBarrier>, "the event is that of a marker or of a one-byte copy"),
    approximate<Fn::clEnqueueMigrateMemObjects, enqueue_migrate>(
        can_enqueue, "keeps the order but moves nothing; the driver migrates on first use"),

    approximate<Fn::clEnqueueFillBuffer, enqueue_fill_buffer>(can_enqueue, kStaged),
    approximate<Fn::clEnqueueFillImage, enqueue_fill_image>(
        enqueues<Fn::clEnqueueCopyBufferToImage, Fn::clEnqueueCopyImage>, kStaged),
    approximate<Fn::clEnqueueReadBufferRect, enqueue_read_rect>(enqueues<Fn::clEnqueueReadBuffer>, kRowByRow),
    approximate<Fn::clEnqueueWriteBufferRect, enqueue_write_rect>(enqueues<Fn::clEnqueueWriteBuffer>, kRowByRow),
    approximate<Fn::clEnqueueCopyBufferRect, enqueue_copy_rect>(can_enqueue, kRowByRow),

    exact<Fn::clEnqueueTask, enqueue_task>(needs<Fn::clEnqueueNDRangeKernel>, "the event is that of an ND-range"),
    exact<Fn::clCreateProgramWithIL, create_program_with_il>(
        [](const RouteTable& cl) { return cl.create_program_with_il_khr != nullptr; }),
    exact<Fn::clGetKernelSubGroupInfo, get_sub_group_info>(needs<Fn::clGetKernelSubGroupInfoKHR>,
                                                           "the two queries of cl_khr_subgroups only"),
    exact<Fn::clGetKernelSubGroupInfoKHR, get_sub_group_info_khr>(needs<Fn::clGetKernelSubGroupInfo>),
    exact<Fn::clGetKernelSuggestedLocalWorkSize, suggest_local_size>(
        [](const RouteTable& cl) { return cl.suggest_local_size_khr != nullptr; }),

    exact<Fn::clRetainDevice, retain_device>(needs<>),
    exact<Fn::clReleaseDevice, release_device>(needs<>),
    exact<Fn::clUnloadPlatformCompiler, unload_platform_compiler>(needs<>),
    exact<Fn::clGetExtensionFunctionAddressForPlatform, look_up_in_driver>(
        [](const RouteTable& cl) { return cl.own_lookup != nullptr; }),

    host_flags_adapter<Fn::clCreateBuffer>(),
    host_flags_adapter<Fn::clCreateSubBuffer>(),
    host_flags_adapter<Fn::clCreateImage2D>(),
    host_flags_adapter<Fn::clCreateImage3D>(),
    host_flags_adapter<Fn::clGetSupportedImageFormats>(),
    map_adapter<Fn::clEnqueueMapBuffer>(),
    map_adapter<Fn::clEnqueueMapImage>(),
    adapter<Fn::clEnqueueNDRangeKernel, drop_zero_offset>(110, "a global offset must be zero"),
};

// These release what other fallbacks have kept, on drivers where one does.
constexpr Fallback kSweepers[] = {
    serving<Fn::clFinish, finish_and_sweep>(CLSHIM_SUPPORT_NATIVE),
    serving<Fn::clReleaseCommandQueue, release_queue_and_sweep>(CLSHIM_SUPPORT_NATIVE),
    serving<Fn::clReleaseContext, sweep_and_release_context>(CLSHIM_SUPPORT_NATIVE),
};

bool applies(const Fallback& row, const RouteTable& routes) {
  if (row.adapts_below != 0) return routes.has(row.function) && routes.version < row.adapts_below;
  const bool is_native = routes.has(row.function) && routes.version >= function_of(row.function).since;
  return !is_native && row.has_what_it_needs(routes);
}

}  // namespace

void choose_fallbacks(RouteTable& routes) {
  bool has_leftovers = false;
  for (const Fallback& row : kCatalogue) {
    if (!applies(row, routes)) continue;
    CLSHIM_ASSERT(routes.fallbacks[index_of(row.function)] == nullptr);
    routes.fallbacks[index_of(row.function)] = &row;
    has_leftovers = has_leftovers || row.keeps_leftovers;
  }
  for (const Fallback& row : kSweepers) {
    if (has_leftovers && routes.has(row.function)) routes.fallbacks[index_of(row.function)] = &row;
  }
}

bool fallback_depends_on_device(Fn function) {
  static constexpr auto kDepends = [] {
    std::array<bool, kFunctionCount> depends{};
    for (const Fallback& row : kCatalogue) {
      if (std::max<Version>(function_of(row.function).since, row.adapts_below) > 110)
        depends[index_of(row.function)] = true;
    }
    return depends;
  }();
  return kDepends[index_of(function)];
}

}  // namespace clshim_impl::core
