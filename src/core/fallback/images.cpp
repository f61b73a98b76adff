// Creating images, from memory and from OpenGL textures.
#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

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
cl_mem create_described(const Driver& cl, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                        const cl_image_desc& description, void* host, cl_int* errcode) {
  cl_mem image = cl.native.clCreateImage(context, flags, format, &description, host, errcode);
  if (errcode != nullptr && *errcode == CL_INVALID_IMAGE_DESCRIPTOR) *errcode = CL_INVALID_IMAGE_SIZE;
  return image;
}

}  // namespace

cl_mem create_image(const Driver& cl, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* description, void* host, cl_int* errcode) {
  if (description == nullptr || description->num_mip_levels != 0 || description->num_samples != 0) {
    return fail<cl_mem>(CL_INVALID_IMAGE_DESCRIPTOR, errcode);
  }
  const cl_image_desc& d = *description;
  switch (d.image_type) {
    case CL_MEM_OBJECT_IMAGE2D:
      if (d.buffer != nullptr) break;  // a copy would not alias the buffer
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

cl_mem create_image_2d(const Driver& cl, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       size_t width, size_t height, size_t row_pitch, void* host, cl_int* errcode) {
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = width;
  description.image_height = height;
  description.image_row_pitch = row_pitch;
  return create_described(cl, context, flags, format, description, host, errcode);
}

cl_mem create_image_3d(const Driver& cl, cl_context context, cl_mem_flags flags, const cl_image_format* format,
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

cl_mem create_from_gl_texture(const Driver& cl, cl_context context, cl_mem_flags flags, cl_uint target, cl_int level,
                              cl_uint texture, cl_int* errcode) {
  if (target != kGlTexture3d && !is_flat_target(target)) return fail<cl_mem>(CL_INVALID_VALUE, errcode);
  const auto create = target == kGlTexture3d ? cl.native.clCreateFromGLTexture3D : cl.native.clCreateFromGLTexture2D;
  if (create == nullptr) return fail<cl_mem>(CL_INVALID_OPERATION, errcode);
  return create(context, flags, target, level, texture, errcode);
}

cl_mem create_from_gl_texture_2d(const Driver& cl, cl_context context, cl_mem_flags flags, cl_uint target, cl_int level,
                                 cl_uint texture, cl_int* errcode) {
  if (!is_flat_target(target)) return fail<cl_mem>(CL_INVALID_VALUE, errcode);
  return cl.native.clCreateFromGLTexture(context, flags, target, level, texture, errcode);
}

cl_mem create_from_gl_texture_3d(const Driver& cl, cl_context context, cl_mem_flags flags, cl_uint target, cl_int level,
                                 cl_uint texture, cl_int* errcode) {
  if (target != kGlTexture3d) return fail<cl_mem>(CL_INVALID_VALUE, errcode);
  return cl.native.clCreateFromGLTexture(context, flags, target, level, texture, errcode);
}

}  // namespace clshim_impl::core
