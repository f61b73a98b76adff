// Every fallback, by the file that defines it. catalogue.cpp says when each is used.
#pragma once

#include "core/driver.hpp"

namespace clshim_impl::core {

// A fallback has the parameters of its function, after the driver that it runs on.
template <Fn F>
using FallbackFor = typename Signature<Pointer<F>>::OfFallback;

// images.cpp
FallbackFor<Fn::clCreateImage> create_image;
FallbackFor<Fn::clCreateImage2D> create_image_2d;
FallbackFor<Fn::clCreateImage3D> create_image_3d;
FallbackFor<Fn::clCreateFromGLTexture> create_from_gl_texture;
FallbackFor<Fn::clCreateFromGLTexture2D> create_from_gl_texture_2d;
FallbackFor<Fn::clCreateFromGLTexture3D> create_from_gl_texture_3d;

// properties.cpp
FallbackFor<Fn::clCreateCommandQueue> create_queue;
FallbackFor<Fn::clCreateCommandQueueWithProperties> create_queue_with_properties;
FallbackFor<Fn::clCreateSampler> create_sampler;
FallbackFor<Fn::clCreateSamplerWithProperties> create_sampler_with_properties;
FallbackFor<Fn::clCreateBufferWithProperties> create_buffer_with_properties;
FallbackFor<Fn::clCreateImageWithProperties> create_image_with_properties;

// events.cpp
FallbackFor<Fn::clEnqueueMarker> enqueue_marker;
FallbackFor<Fn::clEnqueueBarrier> enqueue_barrier;
FallbackFor<Fn::clEnqueueWaitForEvents> enqueue_wait_for_events;
FallbackFor<Fn::clEnqueueMarkerWithWaitList> enqueue_marker_with_wait_list;
FallbackFor<Fn::clEnqueueBarrierWithWaitList> enqueue_barrier_with_wait_list;
FallbackFor<Fn::clEnqueueMigrateMemObjects> enqueue_migrate;

// fills.cpp
FallbackFor<Fn::clEnqueueFillBuffer> enqueue_fill_buffer;
FallbackFor<Fn::clEnqueueFillImage> enqueue_fill_image;

// rects.cpp
FallbackFor<Fn::clEnqueueReadBufferRect> enqueue_read_rect;
FallbackFor<Fn::clEnqueueWriteBufferRect> enqueue_write_rect;
FallbackFor<Fn::clEnqueueCopyBufferRect> enqueue_copy_rect;

// leftovers.cpp: the native call, and a look at what fallbacks have kept
FallbackFor<Fn::clFinish> finish_and_sweep;
FallbackFor<Fn::clReleaseCommandQueue> release_queue_and_sweep;
FallbackFor<Fn::clReleaseContext> sweep_and_release_context;

// renamed.cpp
FallbackFor<Fn::clEnqueueTask> enqueue_task;
FallbackFor<Fn::clCreateProgramWithIL> create_program_with_il;
FallbackFor<Fn::clGetKernelSubGroupInfo> get_sub_group_info;
FallbackFor<Fn::clGetKernelSubGroupInfoKHR> get_sub_group_info_khr;
FallbackFor<Fn::clGetKernelSuggestedLocalWorkSize> suggest_local_size;
FallbackFor<Fn::clRetainDevice> retain_device;
FallbackFor<Fn::clReleaseDevice> release_device;
FallbackFor<Fn::clUnloadPlatformCompiler> unload_platform_compiler;
FallbackFor<Fn::clGetExtensionFunctionAddressForPlatform> look_up_in_driver;

}  // namespace clshim_impl::core
