#pragma once

#include <clshim/cpp/event.hpp>
#include <clshim/cpp/mapping.hpp>
#include <clshim/cpp/typed_kernel.hpp>

namespace clshim {

struct Queue : Handle<cl_command_queue> {
  using Handle::Handle;
  Queue() = default;
  // Through the table, where the call is declared and not deprecated at every CL_TARGET_OPENCL_VERSION.
  Queue(const Context& context, const Device& device, cl_command_queue_properties properties = 0)
      : Handle(adopt, detail::create("clCreateCommandQueue", clshim_get_symbols()->clCreateCommandQueue, context.get(),
                                     device.get(), properties)) {}

  template <cl_command_queue_info Name>
  auto info() const {
    return detail::info<detail::Asked::queue, Name>("clGetCommandQueueInfo", clGetCommandQueueInfo, get());
  }

  // An empty `local` leaves the work-group size to the driver, and an empty `offset` is zero.
  Event run(const Kernel& kernel, const Range& global, const Range& local = {}, const Range& offset = {},
            const WaitList& after = {}) const {
    after.submit(get());
    return launch(kernel, global, local, offset, after.size(), after.data());
  }
  template <class... Arguments>
  Event run(const KernelCall<Arguments...>& call, const Range& global, const Range& local = {},
            const Range& offset = {}) const {
    const detail::LaunchLock lock(call.kernel_.notes());
    call.set_arguments();
    return launch(call.kernel_, global, local, offset, 0, nullptr);
  }
  template <class... Arguments>
  Event run(const KernelCall<Arguments...>& call, const Range& global, const Range& local, const Range& offset,
            const WaitList& after) const {
    const detail::LaunchLock lock(call.kernel_.notes());
    call.set_arguments();
    return run(call.kernel_, global, local, offset, after);
  }

  // These return at once. The event waits when it is destroyed, so declare it after the host's memory, or detach it.
  Event read_async(const Buffer& buffer, ByteRange bytes, detail::Target to, const WaitList& after = {}) const {
    return transfer("clEnqueueReadBuffer", clEnqueueReadBuffer, {buffer, bytes}, to, {}, after, bytes.offset,
                    bytes.size);
  }
  Event write_async(const Buffer& buffer, ByteRange bytes, detail::Source from, const WaitList& after = {}) const {
    return transfer("clEnqueueWriteBuffer", clEnqueueWriteBuffer, {buffer, bytes}, from, {}, after, bytes.offset,
                    bytes.size);
  }
  Event read_async(const Buffer& buffer, const BufferRect& rect, detail::Target to, Pitch pitch = {},
                   const WaitList& after = {}) const {
    return transfer("clEnqueueReadBufferRect", clEnqueueReadBufferRect, {buffer, rect}, to, pitch, after,
                    rect.in_bytes.origin.xyz, Origin().xyz, rect.in_bytes.extent.xyz, rect.pitch.row, rect.pitch.slice,
                    pitch.row, pitch.slice);
  }
  Event write_async(const Buffer& buffer, const BufferRect& rect, detail::Source from, Pitch pitch = {},
                    const WaitList& after = {}) const {
    return transfer("clEnqueueWriteBufferRect", clEnqueueWriteBufferRect, {buffer, rect}, from, pitch, after,
                    rect.in_bytes.origin.xyz, Origin().xyz, rect.in_bytes.extent.xyz, rect.pitch.row, rect.pitch.slice,
                    pitch.row, pitch.slice);
  }
  Event read_async(const Image& image, const Region& region, detail::Target to, Pitch pitch = {},
                   const WaitList& after = {}) const {
    return transfer("clEnqueueReadImage", clEnqueueReadImage, {image, region}, to, pitch, after, region.origin.xyz,
                    region.extent.xyz, pitch.row, pitch.slice);
  }
  Event write_async(const Image& image, const Region& region, detail::Source from, Pitch pitch = {},
                    const WaitList& after = {}) const {
    return transfer("clEnqueueWriteImage", clEnqueueWriteImage, {image, region}, from, pitch, after, region.origin.xyz,
                    region.extent.xyz, pitch.row, pitch.slice);
  }

  // These two take a whole buffer or image, and a container of exactly its size. They block, as the next four do.
  template <class Object, class Elements>
  void read(const Object& object, Elements& to) const {
    read_blocking(object, all_of(object, detail::bytes_in(to)), to);
  }
  template <class Object, class Elements>
  void write(const Object& object, const Elements& from) const {
    write_blocking(object, all_of(object, detail::bytes_in(from)), from);
  }

  // `size` and `offset` count bytes.
  template <class Pointer>
  void read(const Buffer& buffer, Pointer&& to, size_t size, size_t offset = 0) const {
    static_assert(std::is_pointer_v<std::decay_t<Pointer>>, "pass a container without a size");
    read_blocking(buffer, ByteRange(offset, size), to);
  }
  template <class Pointer>
  void write(const Buffer& buffer, const Pointer& from, size_t size, size_t offset = 0) const {
    static_assert(std::is_pointer_v<std::decay_t<const Pointer>>, "pass a container without a size");
    write_blocking(buffer, ByteRange(offset, size), from);
  }

  // The top left corner of a 2D image, tightly packed in host memory.
  void read(const Image& image, detail::Target to, size_t width, size_t height) const {
    read_blocking(image, Extent(width, height), to);
  }
  void write(const Image& image, detail::Source from, size_t width, size_t height) const {
    write_blocking(image, Extent(width, height), from);
  }

  // The type must be named, and the value is converted to it: fill_as<float>(buffer, 1.0).
  template <class Element>
  Event fill_as(const Buffer& buffer, const std::decay_t<Element>& value, const WaitList& after = {}) const {
    return fill(buffer, buffer.whole(), value, after);
  }
  template <class Element>
  Event fill_as(const Buffer& buffer, ByteRange bytes, const std::decay_t<Element>& value,
                const WaitList& after = {}) const {
    return fill(buffer, bytes, value, after);
  }

  // This repeats the bytes of `pattern`. A buffer that knows its type refuses a pattern of another.
  template <class Pattern>
  Event fill(const Buffer& buffer, ByteRange bytes, const Pattern& pattern, const WaitList& after = {}) const {
    static_assert(std::is_trivially_copyable_v<Pattern> && !std::is_pointer_v<Pattern>, "pass the pattern's value");
    check_pattern(pattern, detail::number_of(buffer));
    return enqueue({"clEnqueueFillBuffer", {{buffer, bytes}}}, clEnqueueFillBuffer, after, buffer.get(), &pattern,
                   sizeof pattern, bytes.offset, bytes.size);
  }
  template <class Colour>
  Event fill(const Image& image, const Region& region, const Colour& colour, const WaitList& after = {}) const {
    static_assert(sizeof colour == sizeof(cl_float4), "pass a cl_float4, cl_int4 or cl_uint4, as the format needs");
    const cl_channel_type channel = image.info<CL_IMAGE_FORMAT>().image_channel_data_type;
    check_pattern(
        colour, channel >= CL_SIGNED_INT8 && channel <= CL_UNSIGNED_INT32 ? detail::Kind::ints : detail::Kind::floats);
    return enqueue({"clEnqueueFillImage", {{image, region}}}, clEnqueueFillImage, after, image.get(), &colour,
                   region.origin.xyz, region.extent.xyz);
  }

  Event copy(const Buffer& from, ByteRange bytes, const Buffer& to, size_t offset, const WaitList& after = {}) const {
    return enqueue({"clEnqueueCopyBuffer", {{from, bytes}, {to, offset}}}, clEnqueueCopyBuffer, after, from.get(),
                   to.get(), bytes.offset, offset, bytes.size);
  }
  // The two rectangles must have the same extent.
  Event copy(const Buffer& from, const BufferRect& source, const Buffer& to, const BufferRect& target,
             const WaitList& after = {}) const {
    const detail::Call call = {"clEnqueueCopyBufferRect", {{from, source}, {to, target}}};
    for (size_t axis = 0; axis < 3; ++axis) {
      if (source.in_bytes.extent.xyz[axis] != target.in_bytes.extent.xyz[axis]) call.check(CL_INVALID_VALUE);
    }
    return enqueue(call, clEnqueueCopyBufferRect, after, from.get(), to.get(), source.in_bytes.origin.xyz,
                   target.in_bytes.origin.xyz, source.in_bytes.extent.xyz, source.pitch.row, source.pitch.slice,
                   target.pitch.row, target.pitch.slice);
  }
  Event copy(const Image& from, const Region& region, const Image& to, Origin origin,
             const WaitList& after = {}) const {
    return enqueue({"clEnqueueCopyImage", {{from, region}, {to, Region(origin, region.extent)}}}, clEnqueueCopyImage,
                   after, from.get(), to.get(), region.origin.xyz, origin.xyz, region.extent.xyz);
  }
  Event copy(const Image& from, const Region& region, const Buffer& to, size_t offset,
             const WaitList& after = {}) const {
    return enqueue({"clEnqueueCopyImageToBuffer", {{from, region}, {to, offset}}}, clEnqueueCopyImageToBuffer, after,
                   from.get(), to.get(), region.origin.xyz, region.extent.xyz, offset);
  }
  Event copy(const Buffer& from, size_t offset, const Image& to, const Region& region,
             const WaitList& after = {}) const {
    return enqueue({"clEnqueueCopyBufferToImage", {{from, offset}, {to, region}}}, clEnqueueCopyBufferToImage, after,
                   from.get(), to.get(), offset, region.origin.xyz, region.extent.xyz);
  }

  // Mapping blocks.
  Mapping map(const Buffer& buffer, ByteRange bytes, cl_map_flags flags, const WaitList& after = {}) const {
    return mapped({"clEnqueueMapBuffer", {{buffer, bytes}}}, clEnqueueMapBuffer, after, buffer, flags, bytes.offset,
                  bytes.size);
  }
  Mapping map(const Image& image, const Region& region, cl_map_flags flags, const WaitList& after = {}) const {
    Pitch pitch;
    Mapping mapping = mapped({"clEnqueueMapImage", {{image, region}}}, clEnqueueMapImage, after, image, flags,
                             region.origin.xyz, region.extent.xyz, &pitch.row, &pitch.slice);
    mapping.pitch_ = pitch;
    return mapping;
  }

  // Its event ends when those in `after` have. With an empty list it waits for all earlier commands.
  Event marker(const WaitList& after = {}) const {
    return enqueue({"clEnqueueMarkerWithWaitList", {}}, clEnqueueMarkerWithWaitList, after);
  }

  void flush() const { check(clFlush(get()), "clFlush"); }
  void finish() const { check(clFinish(get()), "clFinish"); }

 private:
  static constexpr cl_bool kAtOnce = CL_FALSE;
  static constexpr cl_bool kBlocking = CL_TRUE;

  [[noreturn]] static void refuse(const char* call, detail::Kind given, detail::Kind wanted) {
    throw Error(CL_INVALID_VALUE, call)
        .about(std::string(detail::word_for(given)) + " given for elements of " + detail::word_for(wanted));
  }

  [[noreturn]] static void refuse(cl_int status, const Kernel& kernel, const Range& global, const Range& local,
                                  const Range& offset) {
    throw Error(status, "clEnqueueNDRangeKernel")
        .about(kernel.text() + range_text("global size", global) + range_text("local size", local) +
               range_text("offset", offset) + (status == CL_INVALID_KERNEL_ARGS ? kernel.unset_arguments_text() : ""));
  }

  template <class Pattern>
  static void check_pattern(const Pattern& pattern, detail::Kind wanted) {
    const std::string_view bytes(reinterpret_cast<const char*>(&pattern), sizeof pattern);
    if (bytes.find_first_not_of('\0') == std::string_view::npos) return;  // zero is the same in every type
    if (!detail::fits(detail::number_in<Pattern>(), wanted)) refuse("fill", detail::number_in<Pattern>(), wanted);
  }

  template <class Object>
  static auto all_of(const Object& object, size_t host_bytes) {
    const auto whole = object.whole();
    const detail::Part part(object, whole);
    if (part.host_bytes({}) != host_bytes) part.refuse_room("Queue", host_bytes);
    return whole;
  }

  static std::string range_text(const char* name, const Range& range) {
    if (range.dimensions() == 0) return {};
    return std::string("; ") + name + ' ' + detail::sizes_text(range.data(), range.dimensions());
  }

  Event launch(const Kernel& kernel, const Range& global, const Range& local, const Range& offset, cl_uint event_count,
               const cl_event* events) const {
    const auto fits = [&](const Range& range) {
      return range.dimensions() == 0 || range.dimensions() == global.dimensions();
    };
    if (!kernel) refuse(CL_INVALID_KERNEL, kernel, global, local, offset);
    if (!fits(local) || !fits(offset)) refuse(CL_INVALID_WORK_DIMENSION, kernel, global, local, offset);
    cl_event event = nullptr;
    const cl_int status = clEnqueueNDRangeKernel(get(), kernel.get(), global.dimensions(), offset.data(), global.data(),
                                                 local.data(), event_count, events, &event);
    if (status != CL_SUCCESS) refuse(status, kernel, global, local, offset);
    return {adopt, event};
  }

  template <class Function, class... Args>
  Event enqueue(const detail::Call& call, Function function, const WaitList& after, Args... args) const {
    cl_event event = nullptr;
    after.submit(get());
    call.check(function(get(), args..., after.size(), after.data(), &event));
    return {adopt, event};
  }

  template <class Void>
  static void check_host(const char* name, const detail::Part& part, const detail::HostMemory<Void>& host,
                         Pitch pitch) {
    if (!detail::fits(host.number, part.number())) refuse(name, host.number, part.number());
    if (host.room != SIZE_MAX && part.host_bytes(pitch) > host.room) part.refuse_room(name, host.room);
  }

  template <class Function, class Void, class... Args>
  Event transfer(const char* name, Function function, const detail::Part& part, const detail::HostMemory<Void>& host,
                 Pitch pitch, const WaitList& after, Args... args) const {
    check_host(name, part, host, pitch);
    Event event = enqueue({name, {part}}, function, after, part.memory(), kAtOnce, args..., host.data);
    add_notes(event).transfer = event.get();
    if (host.ends_with_call) event.wait();
    return event;
  }

  template <class Function, class Void, class... Args>
  void transfer_blocking(const char* name, Function function, const detail::Part& part,
                         const detail::HostMemory<Void>& host, Args... args) const {
    check_host(name, part, host, {});
    const cl_int status = function(get(), part.memory(), kBlocking, args..., host.data, 0, nullptr, nullptr);
    if (status != CL_SUCCESS) detail::Call{name, {part}}.fail(status);
  }

  void read_blocking(const Buffer& buffer, ByteRange bytes, detail::Target to) const {
    transfer_blocking("clEnqueueReadBuffer", clEnqueueReadBuffer, {buffer, bytes}, to, bytes.offset, bytes.size);
  }
  void write_blocking(const Buffer& buffer, ByteRange bytes, detail::Source from) const {
    transfer_blocking("clEnqueueWriteBuffer", clEnqueueWriteBuffer, {buffer, bytes}, from, bytes.offset, bytes.size);
  }
  void read_blocking(const Image& image, const Region& region, detail::Target to) const {
    transfer_blocking("clEnqueueReadImage", clEnqueueReadImage, {image, region}, to, region.origin.xyz,
                      region.extent.xyz, size_t{0}, size_t{0});
  }
  void write_blocking(const Image& image, const Region& region, detail::Source from) const {
    transfer_blocking("clEnqueueWriteImage", clEnqueueWriteImage, {image, region}, from, region.origin.xyz,
                      region.extent.xyz, size_t{0}, size_t{0});
  }

  template <class Function, class... Args>
  Mapping mapped(const detail::Call& call, Function function, const WaitList& after, const Memory& memory,
                 Args... args) const {
    Mapping mapping;
    cl_int status = CL_SUCCESS;
    after.submit(get());
    mapping.data_ = function(get(), memory.get(), kBlocking, args..., after.size(), after.data(), nullptr, &status);
    call.check(status);
    mapping.queue_ = {retain, get()};
    mapping.memory_ = {retain, memory.get()};
    return mapping;
  }
};

}  // namespace clshim
