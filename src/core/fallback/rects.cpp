// Rectangular transfers, as one command for each run of rows.
#include <limits>

#include "core/fallback/commands.hpp"
#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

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
cl_mem move_to_parent(const Driver& cl, cl_mem buffer, Layout& layout) {
  auto* const parent = query_value<cl_mem>(cl.native.clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (parent == nullptr) return buffer;
  layout.start += query_value<size_t>(cl.native.clGetMemObjectInfo, buffer, CL_MEM_OFFSET);
  return parent;
}

// Calls transfer(offset in a, offset in b, bytes) for each run that is contiguous on both sides, while it succeeds.
template <class Transfer>
void for_each_run(const Layout& a, const Layout& b, const size_t* region, Transfer transfer) {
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

template <class Enqueue, class Byte>
cl_int transfer_with_host(const Driver& cl, Enqueue enqueue, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                          const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                          const size_t (&pitches)[4], Byte* host, cl_uint count, const cl_event* list,
                          cl_event* event) {
  size_t capacity = 0;
  if (const cl_int error = check_buffer(cl, queue, buffer, capacity)) return error;
  if (const cl_int error = check_wait_list(count, list)) return error;
  const auto in_buffer = lay_out(buffer_origin, region, pitches[0], pitches[1], capacity);
  const auto in_host = lay_out(host_origin, region, pitches[2], pitches[3], kUnbounded);
  if (host == nullptr || !in_buffer || !in_host) return CL_INVALID_VALUE;

  Commands commands(cl, queue, count, list, Commands::Order::any);
  commands.wait_on_failure();
  for_each_run(*in_buffer, *in_host, region, [&](size_t buffer_offset, size_t host_offset, size_t bytes) {
    return commands.add(enqueue, buffer, CL_FALSE, buffer_offset, bytes, host + host_offset);
  });
  return commands.finish(event, blocking);
}

}  // namespace

cl_int enqueue_read_rect(const Driver& cl, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                         size_t buffer_row, size_t buffer_slice, size_t host_row, size_t host_slice, void* host,
                         cl_uint count, const cl_event* list, cl_event* event) {
  return transfer_with_host(cl, cl.native.clEnqueueReadBuffer, queue, buffer, blocking, buffer_origin, host_origin,
                            region, {buffer_row, buffer_slice, host_row, host_slice}, static_cast<char*>(host), count,
                            list, event);
}

cl_int enqueue_write_rect(const Driver& cl, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                          const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                          size_t buffer_row, size_t buffer_slice, size_t host_row, size_t host_slice, const void* host,
                          cl_uint count, const cl_event* list, cl_event* event) {
  return transfer_with_host(cl, cl.native.clEnqueueWriteBuffer, queue, buffer, blocking, buffer_origin, host_origin,
                            region, {buffer_row, buffer_slice, host_row, host_slice}, static_cast<const char*>(host),
                            count, list, event);
}

cl_int enqueue_copy_rect(const Driver& cl, cl_command_queue queue, cl_mem source, cl_mem target,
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
