#include "fallback/catalogue.hpp"

#include "fallback/fallbacks.hpp"

namespace clshim::fallback {
namespace {

// Fallbacks allocate, and no exception may reach the C caller.
template <auto Implementation, class R, class... A>
R sealed(const Backend& backend, A... args) {
  try {
    return Implementation(backend, args...);
  } catch (const std::exception&) {
    return fail<R>(CL_OUT_OF_HOST_MEMORY, args...);
  }
}

template <Fn F, For<F>* Implementation>
Fallback row(clshim_support level, bool (*is_possible)(const Backend&), const char* note = "") {
  For<F>* const entry = &sealed<Implementation>;
  return {F, reinterpret_cast<void (*)()>(entry), level, is_possible, note};
}

template <Fn... Needed>
bool needs(const Backend& backend) {
  return (backend.has(Needed) && ...);
}

template <Version Limit>
bool older_than(const Backend& backend) {
  return backend.version < Limit;
}

bool can_stage(const Backend& backend) {
  return needs<Fn::clCreateBuffer, Fn::clEnqueueCopyBuffer, Fn::clGetCommandQueueInfo, Fn::clGetMemObjectInfo>(backend);
}

bool can_mark(const Backend& backend) { return can_stage(backend) && backend.has(Fn::clEnqueueMarker); }

// Of these, the first that is possible for a function is used.
std::vector<Fallback> make_catalogue() {
  constexpr clshim_support kAdapter = CLSHIM_SUPPORT_NATIVE;
  constexpr clshim_support kExact = CLSHIM_SUPPORT_EXACT;
  constexpr clshim_support kApproximate = CLSHIM_SUPPORT_APPROXIMATE;
  constexpr const char* kHostFlags =
      "CL_MEM_HOST_* flags are checked, then dropped: not enforced and not reported back";
  constexpr const char* kInvalidate = "CL_MAP_WRITE_INVALIDATE_REGION maps as CL_MAP_WRITE";
  constexpr const char* kEmptyList = "an empty property list only, which CL_MEM_PROPERTIES does not echo";
  constexpr const char* kStaged = "copies from a staging buffer; the event is that of the last copy";
  constexpr const char* kRows = "one command for each run of rows; the event is that of the last";
  constexpr const char* kCarrier = "with a wait list, the event may be that of a one-byte copy";
  return {
      row<Fn::clCreateImage, create_image>(kExact, needs<Fn::clCreateImage2D>,
                                           "2D and 3D images only, not from a buffer"),
      row<Fn::clCreateImage2D, create_image_2d>(kExact, needs<Fn::clCreateImage>),
      row<Fn::clCreateImage3D, create_image_3d>(kExact, needs<Fn::clCreateImage>),
      row<Fn::clCreateFromGLTexture, create_from_gl_texture>(kExact, needs<Fn::clCreateFromGLTexture2D>,
                                                             "2D, rectangle, cube-face and 3D targets only"),
      row<Fn::clCreateFromGLTexture2D, create_from_gl_texture_2d>(kExact, needs<Fn::clCreateFromGLTexture>),
      row<Fn::clCreateFromGLTexture3D, create_from_gl_texture_3d>(kExact, needs<Fn::clCreateFromGLTexture>),

      row<Fn::clCreateCommandQueue, create_queue>(kExact, needs<Fn::clCreateCommandQueueWithProperties>),
      row<Fn::clCreateCommandQueueWithProperties, create_queue_with_properties>(
          kExact, [](const Backend& b) { return b.create_queue_khr != nullptr || b.has(Fn::clCreateCommandQueue); },
          "host queues only, and no hints without cl_khr_create_command_queue"),
      row<Fn::clCreateSampler, create_sampler>(kExact, needs<Fn::clCreateSamplerWithProperties>),
      row<Fn::clCreateSamplerWithProperties, create_sampler_with_properties>(kExact, needs<Fn::clCreateSampler>,
                                                                             "no mipmap properties"),
      row<Fn::clCreateBufferWithProperties, create_buffer_with_properties>(kExact, needs<Fn::clCreateBuffer>,
                                                                           kEmptyList),
      row<Fn::clCreateImageWithProperties, create_image_with_properties>(
          kExact, [](const Backend& b) { return b.has(Fn::clCreateImage) || b.has(Fn::clCreateImage2D); }, kEmptyList),

      row<Fn::clEnqueueMarker, enqueue_marker>(kExact, needs<Fn::clEnqueueMarkerWithWaitList>),
      row<Fn::clEnqueueBarrier, enqueue_barrier>(kExact, needs<Fn::clEnqueueBarrierWithWaitList>),
      row<Fn::clEnqueueWaitForEvents, enqueue_wait_for_events>(
          kExact, [](const Backend& b) { return b.uncapped_barrier != nullptr; }),
      row<Fn::clEnqueueWaitForEvents, enqueue_wait_for_events>(kExact, can_stage, "in-order queues only"),
      row<Fn::clEnqueueMarkerWithWaitList, enqueue_marker_with_wait_list>(kApproximate, can_mark, kCarrier),
      row<Fn::clEnqueueBarrierWithWaitList, enqueue_barrier_with_wait_list>(
          kApproximate, [](const Backend& b) { return can_mark(b) && b.has(Fn::clEnqueueBarrier); },
          "the event is that of a marker or of a one-byte copy"),
      row<Fn::clEnqueueMigrateMemObjects, enqueue_migrate>(
          kApproximate, can_stage, "keeps the order but moves nothing; the driver migrates on first use"),

      row<Fn::clEnqueueFillBuffer, enqueue_fill_buffer>(kApproximate, can_stage, kStaged),
      row<Fn::clEnqueueFillImage, enqueue_fill_image>(
          kApproximate, [](const Backend& b) { return can_stage(b) && b.has(Fn::clEnqueueCopyBufferToImage); },
          kStaged),
      row<Fn::clEnqueueReadBufferRect, enqueue_read_rect>(kApproximate, needs<Fn::clEnqueueReadBuffer>, kRows),
      row<Fn::clEnqueueWriteBufferRect, enqueue_write_rect>(kApproximate, needs<Fn::clEnqueueWriteBuffer>, kRows),
      row<Fn::clEnqueueCopyBufferRect, enqueue_copy_rect>(kApproximate, needs<Fn::clEnqueueCopyBuffer>, kRows),

      row<Fn::clEnqueueTask, enqueue_task>(kExact, needs<Fn::clEnqueueNDRangeKernel>,
                                           "the event is that of an ND-range"),
      row<Fn::clCreateProgramWithIL, create_program_with_il>(
          kExact, [](const Backend& b) { return b.create_program_with_il_khr != nullptr; }),
      row<Fn::clGetKernelSubGroupInfo, get_sub_group_info>(kExact, needs<Fn::clGetKernelSubGroupInfoKHR>,
                                                           "the two queries of cl_khr_subgroups only"),
      row<Fn::clGetKernelSubGroupInfoKHR, get_sub_group_info_khr>(kExact, needs<Fn::clGetKernelSubGroupInfo>),
      row<Fn::clGetKernelSuggestedLocalWorkSize, suggest_local_size>(
          kExact, [](const Backend& b) { return b.suggest_local_size_khr != nullptr; }),

      row<Fn::clRetainDevice, retain_device>(kExact, needs<>),
      row<Fn::clReleaseDevice, release_device>(kExact, needs<>),
      row<Fn::clUnloadPlatformCompiler, unload_platform_compiler>(kExact, needs<>),
      row<Fn::clGetExtensionFunctionAddressForPlatform, look_up_for_platform>(
          kExact, [](const Backend& b) { return b.own_lookup != nullptr; }),

      row<Fn::clCreateBuffer, adapt_create_buffer>(kAdapter, older_than<120>, kHostFlags),
      row<Fn::clCreateSubBuffer, adapt_create_sub_buffer>(kAdapter, older_than<120>, kHostFlags),
      row<Fn::clCreateImage2D, adapt_create_image_2d>(kAdapter, older_than<120>, kHostFlags),
      row<Fn::clCreateImage3D, adapt_create_image_3d>(kAdapter, older_than<120>, kHostFlags),
      row<Fn::clGetSupportedImageFormats, adapt_get_image_formats>(kAdapter, older_than<120>, kHostFlags),
      row<Fn::clEnqueueMapBuffer, adapt_map_buffer>(kAdapter, older_than<120>, kInvalidate),
      row<Fn::clEnqueueMapImage, adapt_map_image>(kAdapter, older_than<120>, kInvalidate),
      row<Fn::clEnqueueNDRangeKernel, adapt_enqueue_kernel>(kAdapter, older_than<110>, "a global offset must be zero"),
  };
}

const Fallback* first_possible(Fn function, const Backend& backend, bool adapter) {
  static const auto* const catalogue = new std::vector<Fallback>(make_catalogue());  // outlives static destructors
  for (const Fallback& fallback : *catalogue) {
    const bool is_adapter = fallback.level == CLSHIM_SUPPORT_NATIVE;
    if (fallback.function == function && is_adapter == adapter && fallback.is_possible(backend)) return &fallback;
  }
  return nullptr;
}

}  // namespace

const Fallback* choose(Fn function, const Backend& backend) {
  if (!backend.has(function) || backend.version < function_of(function).since) {
    if (const Fallback* replacement = first_possible(function, backend, false)) return replacement;
  }
  return backend.has(function) ? first_possible(function, backend, true) : nullptr;
}

}  // namespace clshim::fallback
