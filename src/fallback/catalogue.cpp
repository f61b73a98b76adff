#include "fallback/catalogue.hpp"

#include <algorithm>

#include "fallback/fallbacks.hpp"

namespace clshim_core::fallback {
namespace {

template <class R, class... A>
Word unpack_for(R (*implementation)(const Driver&, A...), const Driver& driver, const Word* arguments) {
  return unpack<A...>([&](A... args) { return implementation(driver, args...); }, arguments);
}

template <Fn F, For<F>* Implementation>
constexpr Fallback row(clshim_support level, bool (*is_possible)(const Driver&), Note note = Note::none) {
  const auto packed = [](const Driver& driver, const Word* arguments) {
    return unpack_for(Implementation, driver, arguments);
  };
  return {packed, is_possible, level, F, note};
}

template <Fn... Needed>
bool needs(const Driver& driver) {
  return (driver.has(Needed) && ...);
}

template <Version Limit>
bool older_than(const Driver& driver) {
  return driver.version < Limit;
}

bool can_stage(const Driver& driver) {
  return needs<Fn::clCreateBuffer, Fn::clEnqueueCopyBuffer, Fn::clGetCommandQueueInfo, Fn::clGetMemObjectInfo>(driver);
}

bool can_mark(const Driver& driver) { return can_stage(driver) && driver.has(Fn::clEnqueueMarker); }

constexpr clshim_support kAdapter = CLSHIM_SUPPORT_NATIVE;
constexpr clshim_support kExact = CLSHIM_SUPPORT_EXACT;
constexpr clshim_support kApproximate = CLSHIM_SUPPORT_APPROXIMATE;

// Of these, the first that is possible for a function is used.
constexpr Fallback kCatalogue[] = {
    row<Fn::clCreateImage, create_image>(kExact, needs<Fn::clCreateImage2D>, Note::flat_and_3d_images),
    row<Fn::clCreateImage2D, create_image_2d>(kExact, needs<Fn::clCreateImage>),
    row<Fn::clCreateImage3D, create_image_3d>(kExact, needs<Fn::clCreateImage>),
    row<Fn::clCreateFromGLTexture, create_from_gl_texture>(kExact, needs<Fn::clCreateFromGLTexture2D>,
                                                           Note::some_gl_targets),
    row<Fn::clCreateFromGLTexture2D, create_from_gl_texture_2d>(kExact, needs<Fn::clCreateFromGLTexture>),
    row<Fn::clCreateFromGLTexture3D, create_from_gl_texture_3d>(kExact, needs<Fn::clCreateFromGLTexture>),

    row<Fn::clCreateCommandQueue, create_queue>(kExact, needs<Fn::clCreateCommandQueueWithProperties>),
    row<Fn::clCreateCommandQueueWithProperties, create_queue_with_properties>(
        kExact, [](const Driver& b) { return b.create_queue_khr != nullptr || b.has(Fn::clCreateCommandQueue); },
        Note::host_queues),
    row<Fn::clCreateSampler, create_sampler>(kExact, needs<Fn::clCreateSamplerWithProperties>),
    row<Fn::clCreateSamplerWithProperties, create_sampler_with_properties>(kExact, needs<Fn::clCreateSampler>,
                                                                           Note::no_mipmaps),
    row<Fn::clCreateBufferWithProperties, create_buffer_with_properties>(kExact, needs<Fn::clCreateBuffer>,
                                                                         Note::empty_property_list),
    row<Fn::clCreateImageWithProperties, create_image_with_properties>(
        kExact, [](const Driver& b) { return b.has(Fn::clCreateImage) || b.has(Fn::clCreateImage2D); },
        Note::empty_property_list),

    row<Fn::clEnqueueMarker, enqueue_marker>(kExact, needs<Fn::clEnqueueMarkerWithWaitList>),
    row<Fn::clEnqueueBarrier, enqueue_barrier>(kExact, needs<Fn::clEnqueueBarrierWithWaitList>),
    row<Fn::clEnqueueWaitForEvents, enqueue_wait_for_events>(
        kExact, [](const Driver& b) { return b.uncapped_barrier != nullptr; }),
    row<Fn::clEnqueueWaitForEvents, enqueue_wait_for_events>(kExact, can_stage, Note::in_order_queues),
    row<Fn::clEnqueueMarkerWithWaitList, enqueue_marker_with_wait_list>(kApproximate, can_mark, Note::event_of_a_copy),
    row<Fn::clEnqueueBarrierWithWaitList, enqueue_barrier_with_wait_list>(
        kApproximate, [](const Driver& b) { return can_mark(b) && b.has(Fn::clEnqueueBarrier); },
        Note::event_of_a_marker),
    row<Fn::clEnqueueMigrateMemObjects, enqueue_migrate>(kApproximate, can_stage, Note::moves_nothing),

    row<Fn::clEnqueueFillBuffer, enqueue_fill_buffer>(kApproximate, can_stage, Note::staged),
    row<Fn::clEnqueueFillImage, enqueue_fill_image>(
        kApproximate, [](const Driver& b) { return can_stage(b) && b.has(Fn::clEnqueueCopyBufferToImage); },
        Note::staged),
    row<Fn::clEnqueueReadBufferRect, enqueue_read_rect>(kApproximate, needs<Fn::clEnqueueReadBuffer>, Note::row_by_row),
    row<Fn::clEnqueueWriteBufferRect, enqueue_write_rect>(kApproximate, needs<Fn::clEnqueueWriteBuffer>,
                                                          Note::row_by_row),
    row<Fn::clEnqueueCopyBufferRect, enqueue_copy_rect>(kApproximate, needs<Fn::clEnqueueCopyBuffer>, Note::row_by_row),

    row<Fn::clEnqueueTask, enqueue_task>(kExact, needs<Fn::clEnqueueNDRangeKernel>, Note::event_of_a_range),
    row<Fn::clCreateProgramWithIL, create_program_with_il>(
        kExact, [](const Driver& b) { return b.create_program_with_il_khr != nullptr; }),
    row<Fn::clGetKernelSubGroupInfo, get_sub_group_info>(kExact, needs<Fn::clGetKernelSubGroupInfoKHR>,
                                                         Note::two_sub_group_queries),
    row<Fn::clGetKernelSubGroupInfoKHR, get_sub_group_info_khr>(kExact, needs<Fn::clGetKernelSubGroupInfo>),
    row<Fn::clGetKernelSuggestedLocalWorkSize, suggest_local_size>(
        kExact, [](const Driver& b) { return b.suggest_local_size_khr != nullptr; }),

    row<Fn::clRetainDevice, retain_device>(kExact, needs<>),
    row<Fn::clReleaseDevice, release_device>(kExact, needs<>),
    row<Fn::clUnloadPlatformCompiler, unload_platform_compiler>(kExact, needs<>),
    row<Fn::clGetExtensionFunctionAddressForPlatform, look_up_for_platform>(
        kExact, [](const Driver& b) { return b.own_lookup != nullptr; }),

    row<Fn::clCreateBuffer, adapt_create_buffer>(kAdapter, older_than<120>, Note::host_flags_dropped),
    row<Fn::clCreateSubBuffer, adapt_create_sub_buffer>(kAdapter, older_than<120>, Note::host_flags_dropped),
    row<Fn::clCreateImage2D, adapt_create_image_2d>(kAdapter, older_than<120>, Note::host_flags_dropped),
    row<Fn::clCreateImage3D, adapt_create_image_3d>(kAdapter, older_than<120>, Note::host_flags_dropped),
    row<Fn::clGetSupportedImageFormats, adapt_get_image_formats>(kAdapter, older_than<120>, Note::host_flags_dropped),
    row<Fn::clEnqueueMapBuffer, adapt_map_buffer>(kAdapter, older_than<120>, Note::invalidate_as_write),
    row<Fn::clEnqueueMapImage, adapt_map_image>(kAdapter, older_than<120>, Note::invalidate_as_write),
    row<Fn::clEnqueueNDRangeKernel, adapt_enqueue_kernel>(kAdapter, older_than<110>, Note::zero_offset),

    row<Fn::clFinish, finish_and_sweep>(kAdapter, nullptr),
    row<Fn::clReleaseCommandQueue, release_queue_and_sweep>(kAdapter, nullptr),
    row<Fn::clReleaseContext, sweep_and_release_context>(kAdapter, nullptr),
};

}  // namespace

void choose(const Driver& driver, Choice& choice) {
  bool has_leftovers = false;
  for (const Fallback& fallback : kCatalogue) {
    const Fn function = fallback.function;
    const bool is_native = driver.has(function) && driver.version >= function_of(function).since;
    const bool is_wanted = fallback.level == kAdapter ? driver.has(function) : !is_native;
    if (choice[index_of(function)] != nullptr || !is_wanted) continue;
    if (fallback.is_possible != nullptr ? !fallback.is_possible(driver) : !has_leftovers) continue;
    choice[index_of(function)] = &fallback;
    has_leftovers = has_leftovers || fallback.level == kApproximate || fallback.note == Note::in_order_queues;
  }
}

bool depends_on_device(Fn function) {
  return std::any_of(std::begin(kCatalogue), std::end(kCatalogue), [&](const Fallback& fallback) {
    return fallback.function == function &&
           (function_of(function).since > 110 || fallback.is_possible == &older_than<120>);
  });
}

}  // namespace clshim_core::fallback
