// The fallbacks that enqueue commands of their own.
#include <algorithm>
#include <cstring>
#include <limits>

#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

// ---- Events ----
// Markers, barriers and waits.

// The old call insists on returning an event.
cl_int enqueue_old_marker(const RouteTable& cl, cl_command_queue queue, cl_event* event) {
  Commands commands(cl, queue, 0, nullptr);
  commands.add([&](cl_command_queue to, cl_uint /*count*/, const cl_event* /*list*/, cl_event* made) {
    return cl.native.clEnqueueMarker(to, made);
  });
  return commands.finish(event);
}

cl_int wait_by_other_means(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list) {
  if (cl.version >= 120 && cl.uncapped_barrier != nullptr) return cl.uncapped_barrier(queue, count, list, nullptr);
  if (is_in_order(cl, queue)) return enqueue_nothing(cl, queue, count, list, nullptr);
  // Out of order, no other old call waits for just these events: a full barrier could deadlock a sound program.
  // So on a driver whose own wait is broken, this one call goes past CLSHIM_MAX_VERSION.
  if (cl.uncapped_barrier == nullptr) return CL_INVALID_OPERATION;
  Commands commands(cl, queue, count, list);
  commands.add(cl.uncapped_barrier);
  return commands.finish(nullptr);
}

cl_int hold_queue_for(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list) {
  const cl_int status = cl.call<Fn::clEnqueueWaitForEvents>(queue, count, list);
  return status == CL_INVALID_EVENT ? CL_INVALID_EVENT_WAIT_LIST : status;
}

}  // namespace

cl_int enqueue_marker(const RouteTable& cl, cl_command_queue queue, cl_event* event) {
  return event == nullptr ? CL_INVALID_VALUE : cl.native.clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

cl_int enqueue_barrier(const RouteTable& cl, cl_command_queue queue) {
  return cl.native.clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

cl_int enqueue_wait_for_events(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list) {
  if (count == 0 || list == nullptr) return CL_INVALID_VALUE;
  cl_int status = check_wait_list(count, list);
  if (status == CL_SUCCESS) status = wait_by_other_means(cl, queue, count, list);
  return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}

cl_int enqueue_marker_with_wait_list(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list,
                                     cl_event* event) {
  if (const cl_int error = check_wait_list(count, list)) return error;
  // The old marker takes no list, so its event would not fail with one that is in it.
  return count > 0 ? enqueue_nothing(cl, queue, count, list, event) : enqueue_old_marker(cl, queue, event);
}

cl_int enqueue_barrier_with_wait_list(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list,
                                      cl_event* event) {
  if (const cl_int error = check_wait_list(count, list)) return error;
  if (event == nullptr) return count == 0 ? cl.native.clEnqueueBarrier(queue) : hold_queue_for(cl, queue, count, list);

  cl_event marker = nullptr;
  if (const cl_int error = enqueue_marker_with_wait_list(cl, queue, count, list, &marker)) return error;
  // In order, the marker already holds back what follows.
  cl_int status = CL_SUCCESS;
  if (!is_in_order(cl, queue)) {
    status = count == 0 ? cl.native.clEnqueueBarrier(queue) : hold_queue_for(cl, queue, 1, &marker);
  }
  if (status == CL_SUCCESS) {
    *event = marker;
  } else {
    cl.native.clReleaseEvent(marker);
  }
  return status;
}

cl_int enqueue_migrate(const RouteTable& cl, cl_command_queue queue, cl_uint object_count, const cl_mem* objects,
                       cl_mem_migration_flags flags, cl_uint count, const cl_event* list, cl_event* event) {
  constexpr cl_mem_migration_flags kKnown = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  if (object_count == 0 || objects == nullptr || (flags & ~kKnown) != 0) return CL_INVALID_VALUE;
  for (cl_uint i = 0; i < object_count; ++i) {
    if (const cl_int error = check_memory(cl, queue, objects[i])) return error;
  }
  // Out of order, a marker would wait for every earlier command.
  if (count == 0 && list == nullptr && cl.has(Fn::clEnqueueMarker) && is_in_order(cl, queue))
    return enqueue_old_marker(cl, queue, event);
  return enqueue_nothing(cl, queue, count, list, event);
}

namespace {

// ---- Fills ----
// Fills: a block that holds the pattern is copied to the start of the target, which then doubles it within itself.

constexpr size_t kMaxPatternBytes = 128;

struct Extent {
  size_t along[3];
};

// A large block only saves commands. Once pending fills have used up their budget of memory, a small one must do.
size_t largest_block() {
  constexpr size_t kBudget = size_t{16} << 20;
  constexpr size_t kBlock = size_t{64} << 10;
  return bytes_in_leftovers() + kBlock <= kBudget ? kBlock : kMaxPatternBytes;
}

// Empty without memory.
List<unsigned char> repeated(const void* pattern, size_t pattern_size, size_t size) {
  List<unsigned char> block;
  if (!block.add_zeros(size)) return block;
  std::memcpy(block.begin(), pattern, pattern_size);
  for (size_t done = pattern_size; done < size; done *= 2) {
    std::memcpy(&block[done], block.begin(), std::min(done, size - done));
  }
  return block;
}

// Otherwise a block must come from a buffer of its own, which takes a GPU far longer to make.
bool may_host_write(const RouteTable& cl, cl_mem object) {
  const auto flags = query_value<cl_mem_flags>(cl.native.clGetMemObjectInfo, object, CL_MEM_FLAGS);
  return (flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0;
}

// All zero for an object that is no image.
Extent extent_of(const RouteTable& cl, cl_mem image) {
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

cl_int enqueue_fill_buffer(const RouteTable& cl, cl_command_queue queue, cl_mem buffer, const void* pattern,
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
  List<unsigned char> block = repeated(pattern, pattern_size, done);
  if (cl.has(Fn::clEnqueueWriteBuffer) && may_host_write(cl, buffer)) {
    commands.add(cl.native.clEnqueueWriteBuffer, buffer, CL_FALSE, offset, done, commands.keep(std::move(block)));
  } else {
    commands.add(cl.native.clEnqueueCopyBuffer, commands.stage(block.begin(), done), buffer, 0, offset, done);
  }
  while (done < size) {
    const size_t part = std::min(done, size - done);
    commands.add(cl.native.clEnqueueCopyBuffer, buffer, buffer, offset, offset + done, part);
    done += part;
  }
  return commands.finish(event);
}

cl_int enqueue_fill_image(const RouteTable& cl, cl_command_queue queue, cl_mem image, const void* colour,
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
  List<unsigned char> pixels = repeated(pixel.bytes, pixel.size, block);
  if (cl.has(Fn::clEnqueueWriteImage) && may_host_write(cl, image)) {
    commands.add(cl.native.clEnqueueWriteImage, image, CL_FALSE, origin, done, 0, 0, commands.keep(std::move(pixels)));
  } else {
    commands.add(cl.native.clEnqueueCopyBufferToImage, commands.stage(pixels.begin(), block), image, 0, origin, done);
  }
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

namespace {

// ---- Rectangles ----

constexpr size_t kUnbounded = std::numeric_limits<size_t>::max();

// Saturating, so that an overflow fails the check of bounds.
size_t sum(size_t a, size_t b) { return a > kUnbounded - b ? kUnbounded : a + b; }
size_t product(size_t a, size_t b) { return b != 0 && a > kUnbounded / b ? kUnbounded : a * b; }

// Where the rows of a region lie on one side of a transfer.
struct Layout {
  size_t start;
  size_t row_pitch;
  size_t slice_pitch;
  size_t rows_per_slice;

  size_t offset_of(size_t row) const {
    return start + row / rows_per_slice * slice_pitch + row % rows_per_slice * row_pitch;
  }
};

// Nothing if the specification calls the arguments invalid.
std::optional<Layout> lay_out(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                              size_t capacity) {
  if (origin == nullptr || region == nullptr || region[0] == 0 || region[1] == 0 || region[2] == 0) return std::nullopt;
  if (row_pitch == 0) row_pitch = region[0];
  const size_t least_slice_pitch = product(region[1], row_pitch);
  if (slice_pitch == 0) slice_pitch = least_slice_pitch;
  if (row_pitch < region[0] || slice_pitch < least_slice_pitch || slice_pitch % row_pitch != 0) return std::nullopt;

  const auto offset = [&](size_t x, size_t y, size_t z) {
    return sum(x, sum(product(y, row_pitch), product(z, slice_pitch)));
  };
  const size_t start = offset(origin[0], origin[1], origin[2]);
  const size_t end = sum(start, offset(region[0], region[1] - 1, region[2] - 1));
  if (end > capacity || end == kUnbounded) return std::nullopt;
  return Layout{start, row_pitch, slice_pitch, region[1]};
}

// Rows ascend on both sides, so one sweep finds any two that meet.
bool overlap(const Layout& a, const Layout& b, const size_t* region) {
  const size_t rows = region[1] * region[2];
  for (size_t i = 0, j = 0; i < rows && j < rows;) {
    if (a.offset_of(i) + region[0] <= b.offset_of(j)) {
      ++i;
    } else if (b.offset_of(j) + region[0] <= a.offset_of(i)) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

// Two sub-buffers of one buffer may overlap too. Returns that buffer, in which `layout` then lies.
cl_mem move_to_parent(const RouteTable& cl, cl_mem buffer, Layout& layout) {
  auto* const parent = query_value<cl_mem>(cl.native.clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (parent == nullptr) return buffer;
  layout.start += query_value<size_t>(cl.native.clGetMemObjectInfo, buffer, CL_MEM_OFFSET);
  return parent;
}

// Calls transfer(offset in a, offset in b, bytes) for each run that is contiguous on both sides, while it succeeds.
void for_each_run(const Layout& a, const Layout& b, const size_t* region,
                  FunctionRef<bool(size_t, size_t, size_t)> transfer) {
  const size_t rows = region[1] * region[2];
  for (size_t row = 0; row < rows;) {
    const size_t in_a = a.offset_of(row);
    const size_t in_b = b.offset_of(row);
    size_t bytes = 0;
    do {
      bytes += region[0];
      ++row;
    } while (row < rows && a.offset_of(row) == in_a + bytes && b.offset_of(row) == in_b + bytes);
    if (!transfer(in_a, in_b, bytes)) return;
  }
}

// A transfer between a region of a buffer and the host.
struct Transfer {
  const RouteTable& cl;
  bool is_write;
  cl_command_queue queue;
  cl_mem buffer;
  const size_t* region;
  char* host;
  cl_uint count;
  const cl_event* list;
  cl_event* event;
  Layout in_buffer = {};
  Layout in_host = {};

  size_t rows() const { return region[1] * region[2]; }
  // From the start of the first row to the end of the last.
  size_t span(size_t first, size_t last) const {
    return in_buffer.offset_of(last) + region[0] - in_buffer.offset_of(first);
  }

  // `copy` holds the buffer's bytes from the start of the row `first` on.
  void copy_rows(size_t first, size_t last, char* copy) const {
    for (size_t row = first; row <= last; ++row) {
      char* const of_buffer = copy + (in_buffer.offset_of(row) - in_buffer.offset_of(first));
      char* const of_host = host + in_host.offset_of(row);
      std::memcpy(is_write ? of_buffer : of_host, is_write ? of_host : of_buffer, region[0]);
    }
  }
};

cl_int transfer_by_rows(const Transfer& job, cl_bool blocking) {
  Commands commands(job.cl, job.queue, job.count, job.list, Commands::Order::any);
  commands.wait_on_failure();
  for_each_run(job.in_buffer, job.in_host, job.region, [&](size_t in_buffer, size_t in_host, size_t bytes) {
    return job.is_write ? commands.add(job.cl.native.clEnqueueWriteBuffer, job.buffer, CL_FALSE, in_buffer, bytes,
                                       job.host + in_host)
                        : commands.add(job.cl.native.clEnqueueReadBuffer, job.buffer, CL_FALSE, in_buffer, bytes,
                                       job.host + in_host);
  });
  return commands.finish(job.event, blocking);
}

// Only where a mapping is the buffer's own memory. Elsewhere it would write the bytes between the rows back too.
// Nothing if the driver does not map it.
std::optional<cl_int> transfer_in_place(const Transfer& job) {
  const clshim_symbols& cl = job.cl.native;
  const size_t last = job.rows() - 1;
  void* const mapped =
      cl.clEnqueueMapBuffer(job.queue, job.buffer, CL_TRUE, job.is_write ? CL_MAP_WRITE : CL_MAP_READ,
                            job.in_buffer.start, job.span(0, last), job.count, job.list, nullptr, nullptr);
  if (mapped == nullptr) return std::nullopt;
  job.copy_rows(0, last, static_cast<char*>(mapped));
  Commands commands(job.cl, job.queue, 0, nullptr);
  commands.add(cl.clEnqueueUnmapMemObject, job.buffer, mapped);
  return commands.finish(job.event, CL_TRUE);
}

// It reads the bytes between the rows too, which costs less than a command for each row.
cl_int read_in_bands(const Transfer& job) {
  constexpr size_t kBandBytes = size_t{1} << 20;
  const Owned<char> band(
      static_cast<char*>(allocate(std::min(std::max(kBandBytes, job.region[0]), job.span(0, job.rows() - 1)))));
  if (band == nullptr) return CL_OUT_OF_HOST_MEMORY;
  for (size_t first = 0, last = 0; first < job.rows(); first = ++last) {
    while (last + 1 < job.rows() && job.span(first, last + 1) <= kBandBytes) ++last;
    cl_event* const event = last + 1 == job.rows() ? job.event : nullptr;
    if (const cl_int error =
            job.cl.native.clEnqueueReadBuffer(job.queue, job.buffer, CL_TRUE, job.in_buffer.offset_of(first),
                                              job.span(first, last), band.get(), job.count, job.list, event))
      return error;
    job.copy_rows(first, last, band.get());
  }
  return CL_SUCCESS;
}

cl_int transfer_with_host(Transfer job, cl_bool blocking, const size_t* buffer_origin, const size_t* host_origin,
                          const size_t (&pitches)[4]) {
  constexpr size_t kFewRows = 4;
  constexpr size_t kBytesWorthACommand = size_t{64} << 10;
  size_t capacity = 0;
  if (const cl_int error = check_buffer(job.cl, job.queue, job.buffer, capacity)) return error;
  if (const cl_int error = check_wait_list(job.count, job.list)) return error;
  const auto in_buffer = lay_out(buffer_origin, job.region, pitches[0], pitches[1], capacity);
  const auto in_host = lay_out(host_origin, job.region, pitches[2], pitches[3], kUnbounded);
  if (job.host == nullptr || !in_buffer || !in_host) return CL_INVALID_VALUE;
  job.in_buffer = *in_buffer;
  job.in_host = *in_host;

  // The faster ways copy on the host, so the call must be one that may wait.
  const size_t last = job.rows() - 1;
  const bool is_one_run = job.span(0, last) == job.rows() * job.region[0] &&
                          in_host->offset_of(last) - in_host->start == last * job.region[0];
  if (blocking == CL_FALSE || job.rows() <= kFewRows || is_one_run) return transfer_by_rows(job, blocking);
  if (const auto status = job.cl.maps_in_place ? transfer_in_place(job) : std::nullopt) return *status;
  const bool has_close_rows = job.span(0, last) / job.rows() <= kBytesWorthACommand;
  return !job.is_write && has_close_rows ? read_in_bands(job) : transfer_by_rows(job, blocking);
}

}  // namespace

cl_int enqueue_read_rect(const RouteTable& cl, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                         size_t buffer_row, size_t buffer_slice, size_t host_row, size_t host_slice, void* host,
                         cl_uint count, const cl_event* list, cl_event* event) {
  return transfer_with_host({cl, false, queue, buffer, region, static_cast<char*>(host), count, list, event}, blocking,
                            buffer_origin, host_origin, {buffer_row, buffer_slice, host_row, host_slice});
}

cl_int enqueue_write_rect(const RouteTable& cl, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                          const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                          size_t buffer_row, size_t buffer_slice, size_t host_row, size_t host_slice, const void* host,
                          cl_uint count, const cl_event* list, cl_event* event) {
  auto* const only_read = static_cast<char*>(const_cast<void*>(host));
  return transfer_with_host({cl, true, queue, buffer, region, only_read, count, list, event}, blocking, buffer_origin,
                            host_origin, {buffer_row, buffer_slice, host_row, host_slice});
}

cl_int enqueue_copy_rect(const RouteTable& cl, cl_command_queue queue, cl_mem source, cl_mem target,
                         const size_t* source_origin, const size_t* target_origin, const size_t* region,
                         size_t source_row, size_t source_slice, size_t target_row, size_t target_slice, cl_uint count,
                         const cl_event* list, cl_event* event) {
  size_t source_capacity = 0;
  size_t target_capacity = 0;
  if (const cl_int error = check_buffer(cl, queue, source, source_capacity)) return error;
  if (const cl_int error = check_buffer(cl, queue, target, target_capacity)) return error;
  if (const cl_int error = check_wait_list(count, list)) return error;
  const auto from = lay_out(source_origin, region, source_row, source_slice, source_capacity);
  const auto to = lay_out(target_origin, region, target_row, target_slice, target_capacity);
  if (!from || !to) return CL_INVALID_VALUE;
  // "If src_buffer and dst_buffer are the same buffer object, src_row_pitch must equal dst_row_pitch and
  // src_slice_pitch must equal dst_slice_pitch."
  if (source == target && (from->row_pitch != to->row_pitch || from->slice_pitch != to->slice_pitch))
    return CL_INVALID_VALUE;
  Layout read = *from;
  Layout written = *to;
  if (move_to_parent(cl, source, read) == move_to_parent(cl, target, written) && overlap(read, written, region)) {
    return CL_MEM_COPY_OVERLAP;
  }

  Commands commands(cl, queue, count, list, Commands::Order::any);
  for_each_run(*from, *to, region, [&](size_t source_offset, size_t target_offset, size_t bytes) {
    return commands.add(cl.native.clEnqueueCopyBuffer, source, target, source_offset, target_offset, bytes);
  });
  return commands.finish(event);
}

}  // namespace clshim_impl::core
