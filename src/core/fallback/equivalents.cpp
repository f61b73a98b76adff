// The fallbacks that make one equivalent call.
#include <algorithm>
#include <initializer_list>

#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

// ---- Images ----
// Creating images, from memory and from OpenGL textures.

constexpr cl_uint kGlTexture2d = 0x0DE1;
constexpr cl_uint kGlTexture3d = 0x806F;
constexpr cl_uint kGlTextureRectangle = 0x84F5;
constexpr cl_uint kGlFirstCubeFace = 0x8515;
constexpr cl_uint kGlLastCubeFace = 0x851A;

bool is_flat_target(cl_uint target) {
  return target == kGlTexture2d || target == kGlTextureRectangle ||
         (target >= kGlFirstCubeFace && target <= kGlLastCubeFace);
}

// The old calls have no descriptor, so they report a bad one as CL_INVALID_IMAGE_SIZE.
cl_mem create_described(const RouteTable& cl, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                        const cl_image_desc& description, void* host, cl_int* errcode) {
  cl_mem image = cl.native.clCreateImage(context, flags, format, &description, host, errcode);
  if (errcode != nullptr && *errcode == CL_INVALID_IMAGE_DESCRIPTOR) *errcode = CL_INVALID_IMAGE_SIZE;
  return image;
}

}  // namespace

cl_mem create_image(const RouteTable& cl, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* description, void* host, cl_int* errcode) {
  if (description == nullptr || description->num_mip_levels != 0 || description->num_samples != 0) {
    return fail<cl_mem>(CL_INVALID_IMAGE_DESCRIPTOR, errcode);
  }
  const cl_image_desc& d = *description;
  switch (d.image_type) {
    case CL_MEM_OBJECT_IMAGE2D:
      if (d.buffer != nullptr) return fail<cl_mem>(CL_INVALID_OPERATION, errcode);  // a copy would not alias it
      return cl.call<Fn::clCreateImage2D>(context, flags, format, d.image_width, d.image_height, d.image_row_pitch,
                                          host, errcode);
    case CL_MEM_OBJECT_IMAGE3D:
      if (d.buffer != nullptr) break;
      return cl.call<Fn::clCreateImage3D>(context, flags, format, d.image_width, d.image_height, d.image_depth,
                                          d.image_row_pitch, d.image_slice_pitch, host, errcode);
    case CL_MEM_OBJECT_IMAGE1D:
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return fail<cl_mem>(CL_INVALID_OPERATION, errcode);  // kernels see these as types of their own
    default:
      break;
  }
  return fail<cl_mem>(CL_INVALID_IMAGE_DESCRIPTOR, errcode);
}

cl_mem create_image_2d(const RouteTable& cl, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       size_t width, size_t height, size_t row_pitch, void* host, cl_int* errcode) {
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = width;
  description.image_height = height;
  description.image_row_pitch = row_pitch;
  return create_described(cl, context, flags, format, description, host, errcode);
}

cl_mem create_image_3d(const RouteTable& cl, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       size_t width, size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host,
                       cl_int* errcode) {
  if (depth < 2) return fail<cl_mem>(CL_INVALID_IMAGE_SIZE, errcode);
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE3D;
  description.image_width = width;
  description.image_height = height;
  description.image_depth = depth;
  description.image_row_pitch = row_pitch;
  description.image_slice_pitch = slice_pitch;
  return create_described(cl, context, flags, format, description, host, errcode);
}

cl_mem create_from_gl_texture(const RouteTable& cl, cl_context context, cl_mem_flags flags, cl_uint target,
                              cl_int level, cl_uint texture, cl_int* errcode) {
  if (target != kGlTexture3d && !is_flat_target(target)) return fail<cl_mem>(CL_INVALID_VALUE, errcode);
  const auto create = target == kGlTexture3d ? cl.native.clCreateFromGLTexture3D : cl.native.clCreateFromGLTexture2D;
  if (create == nullptr) return fail<cl_mem>(CL_INVALID_OPERATION, errcode);
  return create(context, flags, target, level, texture, errcode);
}

cl_mem create_from_gl_texture_2d(const RouteTable& cl, cl_context context, cl_mem_flags flags, cl_uint target,
                                 cl_int level, cl_uint texture, cl_int* errcode) {
  if (!is_flat_target(target)) return fail<cl_mem>(CL_INVALID_VALUE, errcode);
  return cl.native.clCreateFromGLTexture(context, flags, target, level, texture, errcode);
}

cl_mem create_from_gl_texture_3d(const RouteTable& cl, cl_context context, cl_mem_flags flags, cl_uint target,
                                 cl_int level, cl_uint texture, cl_int* errcode) {
  if (target != kGlTexture3d) return fail<cl_mem>(CL_INVALID_VALUE, errcode);
  return cl.native.clCreateFromGLTexture(context, flags, target, level, texture, errcode);
}

namespace {

// ---- Property lists ----
// The calls that take property lists, and the older ones that they replace.

constexpr cl_ulong kHostQueueBits = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
constexpr cl_ulong kDeviceQueueBits = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

struct Property {
  cl_ulong key;
  cl_ulong* value;
};

// False for an unknown or a repeated key: dropping it would change the call's meaning.
bool read_properties(const cl_ulong* list, std::initializer_list<Property> known) {
  unsigned seen = 0;
  for (; list != nullptr && list[0] != 0; list += 2) {
    const auto* match = std::find_if(known.begin(), known.end(), [&](const Property& p) { return p.key == list[0]; });
    const unsigned bit = 1U << (match - known.begin());
    if (match == known.end() || (seen & bit) != 0) return false;
    seen |= bit;
    *match->value = list[1];
  }
  return true;
}

}  // namespace

cl_command_queue create_queue(const RouteTable& cl, cl_context context, cl_device_id device,
                              cl_command_queue_properties bits, cl_int* errcode) {
  if ((bits & kDeviceQueueBits) != 0) return fail<cl_command_queue>(CL_INVALID_VALUE, errcode);
  const cl_ulong list[] = {CL_QUEUE_PROPERTIES, bits, 0};
  return cl.native.clCreateCommandQueueWithProperties(context, device, bits != 0 ? list : nullptr, errcode);
}

cl_command_queue create_queue_with_properties(const RouteTable& cl, cl_context context, cl_device_id device,
                                              const cl_ulong* list, cl_int* errcode) {
  if (cl.create_queue_khr != nullptr) return cl.create_queue_khr(context, device, list, errcode);
  constexpr cl_ulong kNoSize = ~cl_ulong{0};
  cl_ulong bits = 0;
  cl_ulong size = kNoSize;
  const bool is_sound = read_properties(list, {{CL_QUEUE_PROPERTIES, &bits}, {CL_QUEUE_SIZE, &size}});
  if (is_sound && (bits & CL_QUEUE_ON_DEVICE) != 0 && (bits & ~(kDeviceQueueBits | kHostQueueBits)) == 0) {
    return fail<cl_command_queue>(CL_INVALID_QUEUE_PROPERTIES, errcode);
  }
  if (!is_sound || size != kNoSize || (bits & ~kHostQueueBits) != 0) {
    return fail<cl_command_queue>(CL_INVALID_VALUE, errcode);
  }
  return cl.native.clCreateCommandQueue(context, device, bits, errcode);
}

cl_sampler create_sampler(const RouteTable& cl, cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter, cl_int* errcode) {
  const cl_ulong list[] = {CL_SAMPLER_NORMALIZED_COORDS,
                           normalized,
                           CL_SAMPLER_ADDRESSING_MODE,
                           addressing,
                           CL_SAMPLER_FILTER_MODE,
                           filter,
                           0};
  return cl.native.clCreateSamplerWithProperties(context, list, errcode);
}

cl_sampler create_sampler_with_properties(const RouteTable& cl, cl_context context, const cl_ulong* list,
                                          cl_int* errcode) {
  cl_ulong normalized = CL_TRUE;
  cl_ulong addressing = CL_ADDRESS_CLAMP;
  cl_ulong filter = CL_FILTER_NEAREST;
  const bool is_sound = read_properties(list, {{CL_SAMPLER_NORMALIZED_COORDS, &normalized},
                                               {CL_SAMPLER_ADDRESSING_MODE, &addressing},
                                               {CL_SAMPLER_FILTER_MODE, &filter}});
  if (!is_sound || (normalized | addressing | filter) > CL_UINT_MAX) return fail<cl_sampler>(CL_INVALID_VALUE, errcode);
  return cl.native.clCreateSampler(context, static_cast<cl_bool>(normalized),
                                   static_cast<cl_addressing_mode>(addressing), static_cast<cl_filter_mode>(filter),
                                   errcode);
}

cl_mem create_buffer_with_properties(const RouteTable& cl, cl_context context, const cl_ulong* list, cl_mem_flags flags,
                                     size_t size, void* host, cl_int* errcode) {
  if (!read_properties(list, {})) return fail<cl_mem>(CL_INVALID_PROPERTY, errcode);
  return cl.call<Fn::clCreateBuffer>(context, flags, size, host, errcode);
}

cl_mem create_image_with_properties(const RouteTable& cl, cl_context context, const cl_ulong* list, cl_mem_flags flags,
                                    const cl_image_format* format, const cl_image_desc* description, void* host,
                                    cl_int* errcode) {
  if (!read_properties(list, {})) return fail<cl_mem>(CL_INVALID_PROPERTY, errcode);
  return cl.call<Fn::clCreateImage>(context, flags, format, description, host, errcode);
}

namespace {

// ---- Other names ----
// Calls that a driver has under another name, or that need no work on it.

// A root device has no reference count. Before OpenCL 1.2, only cl_ext_device_fission makes other devices.
cl_int count_reference(const RouteTable& cl, cl_device_id device, Pointer<Fn::clRetainDevice> of_1_2,
                       Pointer<Fn::clRetainDeviceEXT> of_extension) {
  if (cl.root_devices.contains(device)) return CL_SUCCESS;
  if (const auto count = of_1_2 != nullptr ? of_1_2 : of_extension) return count(device);
  cl_device_type type = 0;
  return query_into(type, cl.native.clGetDeviceInfo, device, CL_DEVICE_TYPE);
}

}  // namespace

cl_int retain_device(const RouteTable& cl, cl_device_id device) {
  return count_reference(cl, device, cl.native.clRetainDevice, cl.native.clRetainDeviceEXT);
}

cl_int release_device(const RouteTable& cl, cl_device_id device) {
  return count_reference(cl, device, cl.native.clReleaseDevice, cl.native.clReleaseDeviceEXT);
}

// Only a hint, and the gate has checked the platform.
cl_int unload_platform_compiler(const RouteTable& /*cl*/, cl_platform_id /*platform*/) { return CL_SUCCESS; }

void* look_up_in_driver(const RouteTable& cl, cl_platform_id /*platform*/, const char* name) {
  return cl.own_lookup(name);
}

cl_int enqueue_task(const RouteTable& cl, cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* list,
                    cl_event* event) {
  const size_t one = 1;
  return cl.native.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, count, list, event);
}

cl_program create_program_with_il(const RouteTable& cl, cl_context context, const void* il, size_t length,
                                  cl_int* errcode) {
  return cl.create_program_with_il_khr(context, il, length, errcode);
}

cl_int get_sub_group_info(const RouteTable& cl, cl_kernel kernel, cl_device_id device, cl_uint name, size_t input_size,
                          const void* input, size_t room, void* value, size_t* size) {
  if (name != CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE && name != CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE) {
    return CL_INVALID_VALUE;
  }
  return cl.native.clGetKernelSubGroupInfoKHR(kernel, device, name, input_size, input, room, value, size);
}

cl_int get_sub_group_info_khr(const RouteTable& cl, cl_kernel kernel, cl_device_id device, cl_uint name,
                              size_t input_size, const void* input, size_t room, void* value, size_t* size) {
  return cl.native.clGetKernelSubGroupInfo(kernel, device, name, input_size, input, room, value, size);
}

cl_int suggest_local_size(const RouteTable& cl, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                          const size_t* offset, const size_t* global, size_t* local) {
  return cl.suggest_local_size_khr(queue, kernel, dimensions, offset, global, local);
}

}  // namespace clshim_impl::core
