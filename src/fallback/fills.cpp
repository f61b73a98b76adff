// Fills, as copies from a block that holds the pattern.
#include <algorithm>

#include "fallback/commands.hpp"
#include "fallback/fallbacks.hpp"
#include "fallback/pixel.hpp"

namespace clshim_core::fallback {
namespace {

// With our copy and up to two of the driver's, a fill of any size stages at most 12 MiB.
constexpr size_t kMaxBlockBytes = size_t{4} << 20;
constexpr size_t kMaxPatternBytes = 128;

using Extent = std::array<size_t, 3>;

Staging stage_repeated(const Driver& cl, cl_command_queue queue, const void* pattern, size_t pattern_size,
                       size_t size) {
  std::vector<unsigned char> block(size);
  std::memcpy(block.data(), pattern, pattern_size);
  for (size_t done = pattern_size; done < size; done *= 2) {
    std::memcpy(&block[done], block.data(), std::min(done, size - done));
  }
  return {cl, queue, block.data(), size};
}

// All zero for an object that is no image.
Extent extent_of(const Driver& cl, cl_mem image) {
  const auto size = [&](cl_image_info name) { return query_value<size_t>(cl.native.clGetImageInfo, image, name); };
  switch (query_value<cl_mem_object_type>(cl.native.clGetMemObjectInfo, image, CL_MEM_TYPE)) {
    case CL_MEM_OBJECT_IMAGE1D:
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return {size(CL_IMAGE_WIDTH), 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {size(CL_IMAGE_WIDTH), size(CL_IMAGE_ARRAY_SIZE), 1};
    case CL_MEM_OBJECT_IMAGE2D:
      return {size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_ARRAY_SIZE)};
    case CL_MEM_OBJECT_IMAGE3D:
      return {size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH)};
    default:
      return {};
  }
}

}  // namespace

cl_int enqueue_fill_buffer(const Driver& cl, cl_command_queue queue, cl_mem buffer, const void* pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint count, const cl_event* list,
                           cl_event* event) {
  size_t capacity = 0;
  if (const cl_int error = check_buffer(cl, queue, buffer, capacity)) return error;
  if (const cl_int error = check_wait_list(count, list)) return error;
  const bool is_power_of_two = pattern_size != 0 && (pattern_size & (pattern_size - 1)) == 0;
  if (pattern == nullptr || !is_power_of_two || pattern_size > kMaxPatternBytes || offset % pattern_size != 0 ||
      size % pattern_size != 0 || offset > capacity || size > capacity - offset) {
    return CL_INVALID_VALUE;
  }
  if (size == 0) return enqueue_nothing(cl, queue, count, list, event);

  const size_t block = std::min(size, kMaxBlockBytes);
  const Staging staging = stage_repeated(cl, queue, pattern, pattern_size, block);
  if (staging.status != CL_SUCCESS) return staging.status;
  Chain chain(cl, count, list);
  for (size_t left = size; left > 0; left -= std::min(block, left)) {
    chain.add(cl.native.clEnqueueCopyBuffer, queue, staging.buffer, buffer, 0, offset + (size - left),
              std::min(block, left));
  }
  return chain.finish(event);
}

cl_int enqueue_fill_image(const Driver& cl, cl_command_queue queue, cl_mem image, const void* colour,
                          const size_t* origin, const size_t* region, cl_uint count, const cl_event* list,
                          cl_event* event) {
  if (const cl_int error = check_memory(cl, queue, image)) return error;
  const Extent extent = extent_of(cl, image);
  if (extent[0] == 0) return CL_INVALID_MEM_OBJECT;
  if (const cl_int error = check_wait_list(count, list)) return error;
  if (colour == nullptr || origin == nullptr || region == nullptr) return CL_INVALID_VALUE;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (region[axis] == 0 || origin[axis] > extent[axis] || region[axis] > extent[axis] - origin[axis]) {
      return CL_INVALID_VALUE;
    }
  }
  const auto pixel = pack_pixel(query_value<cl_image_format>(cl.native.clGetImageInfo, image, CL_IMAGE_FORMAT), colour);
  if (pixel.empty() || pixel.size() != query_value<size_t>(cl.native.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE)) {
    return CL_IMAGE_FORMAT_NOT_SUPPORTED;
  }

  // The largest box that fits in a block: whole rows and slices where they do.
  Extent box{};
  size_t block = pixel.size();
  for (size_t axis = 0; axis < 3; ++axis) {
    box[axis] = std::min(region[axis], kMaxBlockBytes / block);
    block *= box[axis];
  }
  const Staging staging = stage_repeated(cl, queue, pixel.data(), pixel.size(), block);
  if (staging.status != CL_SUCCESS) return staging.status;
  Chain chain(cl, count, list);
  for (size_t z = 0; z < region[2]; z += box[2]) {
    for (size_t y = 0; y < region[1]; y += box[1]) {
      for (size_t x = 0; x < region[0]; x += box[0]) {
        const Extent at = {origin[0] + x, origin[1] + y, origin[2] + z};
        const Extent part = {std::min(box[0], region[0] - x), std::min(box[1], region[1] - y),
                             std::min(box[2], region[2] - z)};
        chain.add(cl.native.clEnqueueCopyBufferToImage, queue, staging.buffer, image, 0, at.data(), part.data());
      }
    }
  }
  return chain.finish(event);
}

}  // namespace clshim_core::fallback
