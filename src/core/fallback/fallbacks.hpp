// The fallbacks, and what they are built from.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <tuple>

#include "core/platform.hpp"

namespace clshim_impl::core {

// ---- Newer queries ----

struct NewerQuery {
  enum class Kind : unsigned char {
    // A fixed answer: a cl_uint, a cl_ulong, a size or pointer, "", or no bytes.
    number,
    bits,
    word,
    empty_text,
    empty_list,
    first_c_version,
    device_enqueue,
    // One that follows from what the driver says.
    same,
    count,
    numeric_version,
    names_with_version,
    no_names,
    c_versions,
    context_of_queue,
    kernel_count,
    kernel_names,
    binary_type,
  };
  // The error stays if the device has such an extension.
  enum class Unless : unsigned char {
    never,
    fp16,
    fp64,
    fission,
    printing,
    image_from_buffer,
    svm,
    il,
    sub_groups,
    non_uniform
  };

  std::uint16_t name;
  std::uint16_t since;
  std::uint16_t before_2_0;  // the answer there, or the older query that it follows from
  std::uint16_t from_2_0;
  Fn function;
  Kind kind;
  Unless unless;
};

// Those that are answered for these devices if their driver refuses them.
void for_each_newer_query(const RouteTable& cl, FunctionRef<void(const NewerQuery& row)> visit);

using Ask = FunctionRef<cl_int(cl_uint name, std::size_t room, void* value, std::size_t* size)>;
cl_int ask_or_answer(const RouteTable& cl, Fn function, void* object, Ask ask, cl_uint name, Reply reply);

// The function's lowest name that came after OpenCL 1.0 and has a row, or 0.
constexpr cl_uint first_newer_name(Fn function) {
  switch (function) {
    case Fn::clGetPlatformInfo:
      return CL_PLATFORM_HOST_TIMER_RESOLUTION;
    case Fn::clGetDeviceInfo:
      return CL_DEVICE_DOUBLE_FP_CONFIG;
    case Fn::clGetContextInfo:
      return CL_CONTEXT_NUM_DEVICES;
    case Fn::clGetCommandQueueInfo:
      return CL_QUEUE_DEVICE_DEFAULT;
    case Fn::clGetMemObjectInfo:
      return CL_MEM_ASSOCIATED_MEMOBJECT;
    case Fn::clGetImageInfo:
      return CL_IMAGE_ARRAY_SIZE;
    case Fn::clGetProgramInfo:
      return CL_PROGRAM_NUM_KERNELS;
    case Fn::clGetProgramBuildInfo:
      return CL_PROGRAM_BINARY_TYPE;
    case Fn::clGetEventInfo:
      return CL_EVENT_CONTEXT;
    case Fn::clGetEventProfilingInfo:
      return CL_PROFILING_COMMAND_COMPLETE;
    default:
      return 0;
  }
}

// ---- The catalogue ----
// Which fallback serves which function, and when.

// Fills in `routes.fallbacks`, given its native functions.
void choose_fallbacks(RouteTable& routes);

// Whether the call holds nothing that an adapter would touch, so that the gate may pass it straight on.
template <Fn F, class... Args>
bool needs_no_adapter([[maybe_unused]] Args... args) {
  [[maybe_unused]] const std::tuple<Args...> all(args...);
  if constexpr (F == Fn::clEnqueueNDRangeKernel) {
    const auto [dimensions, offset, global] = std::tuple(std::get<2>(all), std::get<3>(all), std::get<4>(all));
    return offset == nullptr && global != nullptr && dimensions - 1 < 3 && global[0] != 0 &&
           global[dimensions / 2] != 0 && global[dimensions - 1] != 0;
  } else if constexpr (F == Fn::clCreateBuffer) {
    return std::get<1>(all) < CL_MEM_HOST_WRITE_ONLY;
  } else if constexpr (F == Fn::clEnqueueMapBuffer) {
    return std::get<3>(all) < CL_MAP_WRITE_INVALIDATE_REGION;
  } else if constexpr (first_newer_name(F) != 0) {
    return std::get<sizeof...(Args) - 4>(all) < first_newer_name(F);
  } else {
    return false;
  }
}

// ---- The fallbacks ----
// Every fallback, by the file that defines it. catalogue.cpp says when each is used.

// A fallback has the parameters of its function, after the driver that it runs on.
template <Fn F>
using FallbackFor = typename Signature<Pointer<F>>::OfFallback;

// equivalents.cpp
FallbackFor<Fn::clCreateImage> create_image;
FallbackFor<Fn::clCreateImage2D> create_image_2d;
FallbackFor<Fn::clCreateImage3D> create_image_3d;
FallbackFor<Fn::clCreateFromGLTexture> create_from_gl_texture;
FallbackFor<Fn::clCreateFromGLTexture2D> create_from_gl_texture_2d;
FallbackFor<Fn::clCreateFromGLTexture3D> create_from_gl_texture_3d;

FallbackFor<Fn::clCreateCommandQueue> create_queue;
FallbackFor<Fn::clCreateCommandQueueWithProperties> create_queue_with_properties;
FallbackFor<Fn::clCreateSampler> create_sampler;
FallbackFor<Fn::clCreateSamplerWithProperties> create_sampler_with_properties;
FallbackFor<Fn::clCreateBufferWithProperties> create_buffer_with_properties;
FallbackFor<Fn::clCreateImageWithProperties> create_image_with_properties;
FallbackFor<Fn::clEnqueueTask> enqueue_task;
FallbackFor<Fn::clCreateProgramWithIL> create_program_with_il;
FallbackFor<Fn::clGetKernelSubGroupInfo> get_sub_group_info;
FallbackFor<Fn::clGetKernelSubGroupInfoKHR> get_sub_group_info_khr;
FallbackFor<Fn::clGetKernelSuggestedLocalWorkSize> suggest_local_size;
FallbackFor<Fn::clRetainDevice> retain_device;
FallbackFor<Fn::clReleaseDevice> release_device;
FallbackFor<Fn::clUnloadPlatformCompiler> unload_platform_compiler;
FallbackFor<Fn::clGetExtensionFunctionAddressForPlatform> look_up_in_driver;

// enqueues.cpp
FallbackFor<Fn::clEnqueueMarker> enqueue_marker;
FallbackFor<Fn::clEnqueueBarrier> enqueue_barrier;
FallbackFor<Fn::clEnqueueWaitForEvents> enqueue_wait_for_events;
FallbackFor<Fn::clEnqueueMarkerWithWaitList> enqueue_marker_with_wait_list;
FallbackFor<Fn::clEnqueueBarrierWithWaitList> enqueue_barrier_with_wait_list;
FallbackFor<Fn::clEnqueueMigrateMemObjects> enqueue_migrate;
FallbackFor<Fn::clEnqueueFillBuffer> enqueue_fill_buffer;
FallbackFor<Fn::clEnqueueFillImage> enqueue_fill_image;
FallbackFor<Fn::clEnqueueReadBufferRect> enqueue_read_rect;
FallbackFor<Fn::clEnqueueWriteBufferRect> enqueue_write_rect;
FallbackFor<Fn::clEnqueueCopyBufferRect> enqueue_copy_rect;

// commands.cpp: the native call, and a look at what fallbacks have kept
FallbackFor<Fn::clFinish> finish_and_sweep;
FallbackFor<Fn::clReleaseCommandQueue> release_queue_and_sweep;
FallbackFor<Fn::clReleaseContext> sweep_and_release_context;

// ---- Leftovers ----
// What a fallback has made is kept until its commands have ended. The specification lets buffers and events go at once,
// but Clover and PoCL 3.1 then crash.

// Those of one emulated call.
struct Leftovers {
  const RouteTable* routes;
  List<cl_event> events = {};
  List<cl_mem> buffers = {};
  List<unsigned char> block = {};  // host memory that the commands read
  std::size_t staged_bytes = 0;
  std::uintptr_t ticket = 0;  // by which the callback of the last event finds these, or 0 without one
  Leftovers* next = nullptr;
};

std::size_t bytes_in_leftovers();

// ---- Commands ----
// Building blocks for fallbacks that enqueue commands of their own.

cl_int check_wait_list(cl_uint count, const cl_event* list);

// That `object` is a memory object in the context of `queue`.
cl_int check_memory(const RouteTable& cl, cl_command_queue queue, cl_mem object);

// The same for a buffer, whose size it gives.
cl_int check_buffer(const RouteTable& cl, cl_command_queue queue, cl_mem buffer, std::size_t& size);

bool is_in_order(const RouteTable& cl, cl_command_queue queue);

// The commands that together emulate one call. Each waits for the caller's wait list, directly or through an earlier
// command, so that a failed event in that list makes the last command fail too.
class Commands {
 public:
  enum class Order { in_turn, any };

  Commands(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list,
           Order order = Order::in_turn);
  ~Commands();
  Commands(const Commands&) = delete;
  Commands& operator=(const Commands&) = delete;

  // A buffer with a copy of `data`, for these commands to use. Null data fails the call for lack of memory.
  cl_mem stage(void* data, std::size_t size);

  // Keeps `block` for these commands to read.
  const void* keep(List<unsigned char> block);

  // Calls enqueue(queue, arguments..., count, list, event). After a failure nothing more is enqueued.
  template <class Enqueue, class... Arguments>
  bool add(Enqueue enqueue, Arguments... arguments) {
    if (!prepare()) return false;
    cl_event event = nullptr;
    status_ = links_.count > 0 ? enqueue(queue_, arguments..., links_.count, links_.events, &event)
                               : enqueue(queue_, arguments..., caller_count_, caller_list_, &event);
    links_.count = 0;
    return status_ == CL_SUCCESS && made_->events.add(event);
  }

  // A one-byte copy in a private buffer: the cheapest OpenCL 1.0 command that takes a wait list and, out of order,
  // holds back nothing else.
  void add_nothing();

  // For commands that use the caller's memory, which it may free as soon as the call has failed. Commands cannot be
  // taken back, so a call that fails partway then waits for those that it has enqueued.
  void wait_on_failure() { waits_at_end_ = true; }

  // Gives the caller, if it wants one, an event that ends after all the commands.
  cl_int finish(cl_event* event, cl_bool blocking = CL_FALSE);

 private:
  // One for each bit of a command's number is the most that is needed.
  struct FewEvents {
    void add(cl_event event) { events[count++] = event; }
    cl_event events[64];
    cl_uint count = 0;
  };

  bool prepare();
  FewEvents last_events() const;

  const RouteTable& cl_;
  cl_command_queue queue_;
  cl_uint caller_count_;
  const cl_event* caller_list_;
  FewEvents links_{};  // the earlier commands that the next waits for
  bool is_in_order_;
  Order order_;
  Owned<Leftovers> made_;
  cl_int status_;
  bool waits_at_end_ = false;
  cl_event end_ = nullptr;  // it ends after all the commands
};

cl_int enqueue_nothing(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list,
                       cl_event* event);

// ---- Pixels ----

struct Pixel {
  unsigned char bytes[16] = {};
  std::size_t size = 0;
};

// What a kernel's write_image would store in `format` for `colour`, which is four floats or four integers as the format
// requires. Empty for a format that is not known, or that does not have `size` bytes.
Pixel pack_pixel(const cl_image_format& format, const void* colour, std::size_t size);

}  // namespace clshim_impl::core
