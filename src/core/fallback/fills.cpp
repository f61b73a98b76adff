// Fills: a block that holds the pattern is copied to the start of the target, which then doubles it within itself.
#include <algorithm>
#include <cstring>

#include "core/fallback/commands.hpp"
#include "core/fallback/fallbacks.hpp"
#include "core/fallback/pixel.hpp"

namespace clshim_impl::core {
namespace {

constexpr size_t kMaxPatternBytes = 128;

struct Extent {
  size_t along[3];
};

// A large block only saves commands. Once pending fills have used up their budget of memory, a small one must do.
size_t largest_block() {
  constexpr size_t kBudget = size_t{16} << 20;
  constexpr size_t kBlock = size_t{1} << 20;
  return bytes_in_leftovers() + kBlock <= kBudget ? kBlock : kMaxPatternBytes;
}

cl_mem stage_repeated(Commands& commands, const void* pattern, size_t pattern_size, size_t size) {
  List<unsigned char> block;
  if (!block.add_zeros(size)) return commands.stage(nullptr, size);
  std::memcpy(block.begin(), pattern, pattern_size);
  for (size_t done = pattern_size; done < size; done *= 2) {
    std::memcpy(&block[done], block.begin(), std::min(done, size - done));
  }
  return commands.stage(block.begin(), size);
}

// All zero for an object that is no image.
Extent extent_of(const Driver& cl, cl_mem image) {
  const auto size = [&](cl_image_info name) { return query_value<size_t>(cl.native.clGetImageInfo, image, name); };
  switch (query_value<cl_mem_object_type>(cl.native.clGetMemObjectInfo, image, CL_MEM_TYPE)) {
    case CL_MEM_OBJECT_IMAGE1D:
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return {{size(CL_IMAGE_WIDTH), 1, 1}};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {{size(CL_IMAGE_WIDTH), size(CL_IMAGE_ARRAY_SIZE), 1}};
    case CL_MEM_OBJECT_IMAGE2D:
      return {{size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), 1}};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {{size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_ARRAY_SIZE)}};
    case CL_MEM_OBJECT_IMAGE3D:
      return {{size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH)}};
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

  Commands commands(cl, queue, count, list);
  size_t done = std::min(size, largest_block());
  commands.add(cl.native.clEnqueueCopyBuffer, stage_repeated(commands, pattern, pattern_size, done), buffer, 0, offset,
               done);
  while (done < size) {
    const size_t part = std::min(done, size - done);
    commands.add(cl.native.clEnqueueCopyBuffer, buffer, buffer, offset, offset + done, part);
    done += part;
  }
  return commands.finish(event);
}

cl_int enqueue_fill_image(const Driver& cl, cl_command_queue queue, cl_mem image, const void* colour,
                          const size_t* origin, const size_t* region, cl_uint count, const cl_event* list,
                          cl_event* event) {
  if (const cl_int error = check_memory(cl, queue, image)) return error;
  const Extent extent = extent_of(cl, image);
  if (extent.along[0] == 0) return CL_INVALID_MEM_OBJECT;
  if (const cl_int error = check_wait_list(count, list)) return error;
  if (colour == nullptr || origin == nullptr || region == nullptr) return CL_INVALID_VALUE;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (region[axis] == 0 || origin[axis] > extent.along[axis] || region[axis] > extent.along[axis] - origin[axis]) {
      return CL_INVALID_VALUE;
    }
  }
  const Pixel pixel = pack_pixel(query_value<cl_image_format>(cl.native.clGetImageInfo, image, CL_IMAGE_FORMAT), colour,
                                 query_value<size_t>(cl.native.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE));
  if (pixel.size == 0) return CL_IMAGE_FORMAT_NOT_SUPPORTED;

  // The largest box that fits in a block: whole rows and slices where they do.
  const size_t limit = largest_block();
  size_t done[3] = {};
  size_t block = pixel.size;
  for (size_t axis = 0; axis < 3; ++axis) {
    done[axis] = std::min(region[axis], limit / block);
    block *= done[axis];
  }
  Commands commands(cl, queue, count, list);
  commands.add(cl.native.clEnqueueCopyBufferToImage, stage_repeated(commands, pixel.bytes, pixel.size, block), image, 0,
               origin, done);
  for (size_t axis = 0; axis < 3; ++axis) {
    while (done[axis] < region[axis]) {
      size_t to[3] = {origin[0], origin[1], origin[2]};
      size_t part[3] = {done[0], done[1], done[2]};
      to[axis] += done[axis];
      part[axis] = std::min(done[axis], region[axis] - done[axis]);
      commands.add(cl.native.clEnqueueCopyImage, image, image, origin, to, part);
      done[axis] += part[axis];
    }
  }
  return commands.finish(event);
}

}  // namespace clshim_impl::core
