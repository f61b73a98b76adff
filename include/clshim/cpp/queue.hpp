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
            const WaitList& after = {}) const try {
    constexpr const char* kCall = "clEnqueueNDRangeKernel";
    for (const cl_uint dimensions : {local.dimensions(), offset.dimensions()}) {
      if (dimensions != 0 && dimensions != global.dimensions()) throw Error(CL_INVALID_WORK_DIMENSION, kCall);
    }
    const auto lock = kernel.lock();
    kernel.check_arguments_are_ours();
    return enqueue({kCall, {}}, clEnqueueNDRangeKernel, after, kernel.get(), global.dimensions(), offset.data(),
                   global.data(), local.data());
  } catch (const Error& error) {
    throw error.about(kernel.text() + range_text("global size", global) + range_text("local size", local) +
                      range_text("offset", offset) +
                      (error.code().value() == CL_INVALID_KERNEL_ARGS ? kernel.unset_arguments_text() : ""));
  }
  template <class SetArguments>
  Event run(const KernelCall<SetArguments>& call, const Range& global, const Range& local = {},
            const Range& offset = {}, const WaitList& after = {}) const {
    const auto lock = call.kernel.lock();
    call.set_arguments(call.kernel);
    return run(call.kernel, global, local, offset, after);
  }

  // These return at once. The event waits when it is destroyed, so declare it after the host's memory.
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
    read_async(object, all_of(object, detail::bytes_in(to)), to).wait();
  }
  template <class Object, class Elements>
  void write(const Object& object, const Elements& from) const {
    write_async(object, all_of(object, detail::bytes_in(from)), from).wait();
  }

  // `size` and `offset` count bytes.
  template <class Pointer>
  void read(const Buffer& buffer, Pointer&& to, size_t size, size_t offset = 0) const {
    read_async(buffer, not_a_count(buffer, to, ByteRange(offset, size)), to).wait();
  }
  template <class Pointer>
  void write(const Buffer& buffer, const Pointer& from, size_t size, size_t offset = 0) const {
    write_async(buffer, not_a_count(buffer, from, ByteRange(offset, size)), from).wait();
  }

  // The top left corner of a 2D image, tightly packed in host memory.
  void read(const Image& image, detail::Target to, size_t width, size_t height) const {
    read_async(image, Extent(width, height), to).wait();
  }
  void write(const Image& image, detail::Source from, size_t width, size_t height) const {
    write_async(image, Extent(width, height), from).wait();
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
    check_pattern(pattern, detail::Part(buffer, bytes).number());
    return enqueue({"clEnqueueFillBuffer", {{buffer, bytes}}}, clEnqueueFillBuffer, after, buffer.get(), &pattern,
                   sizeof pattern, bytes.offset, bytes.size);
  }
  template <class Colour>
  Event fill(const Image& image, const Region& region, const Colour& colour, const WaitList& after = {}) const {
    static_assert(sizeof colour == sizeof(cl_float4), "pass a cl_float4, cl_int4 or cl_uint4, as the format needs");
    const cl_channel_type channel = image.info<CL_IMAGE_FORMAT>().image_channel_data_type;
    check_pattern(colour, channel >= CL_SIGNED_INT8 && channel <= CL_UNSIGNED_INT32 ? "int" : "float");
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

  static void check_number(const char* call, std::string_view given, std::string_view wanted) {
    if (detail::fits(given, wanted)) return;
    throw Error(CL_INVALID_VALUE, call).about(std::string(given) + " given for elements of " + std::string(wanted));
  }

  template <class Pattern>
  static void check_pattern(const Pattern& pattern, std::string_view wanted) {
    const std::string_view bytes(reinterpret_cast<const char*>(&pattern), sizeof pattern);
    if (bytes.find_first_not_of('\0') == std::string_view::npos) return;  // zero is the same in every type
    check_number("fill", detail::number_in<Pattern>(), wanted);
  }

  template <class Object>
  static auto all_of(const Object& object, size_t host_bytes) {
    const auto whole = object.whole();
    const detail::Part part(object, whole);
    if (part.host_bytes({}) != host_bytes) throw part.misfit("Queue", host_bytes);
    return whole;
  }

  // Refuses a size that is the number of elements in the buffer, since a pointer cannot tell what was meant.
  template <class Pointer>
  static ByteRange not_a_count(const Buffer& buffer, const Pointer& host, ByteRange bytes) {
    static_assert(std::is_pointer_v<std::decay_t<Pointer>>, "pass a container without a size");
    using Element = std::remove_cv_t<std::remove_pointer_t<std::decay_t<Pointer>>>;
    if constexpr (!detail::number_in<Element>().empty()) {
      const size_t as_count = bytes.size * sizeof(Element);
      if (buffer && !notes_of(buffer).number.empty() && as_count <= detail::Source(host).room &&
          as_count == buffer.whole().size) {
        throw Error(CL_INVALID_VALUE, "Queue").about("the size counts elements: pass the container, or a ByteRange");
      }
    }
    return bytes;
  }

  static std::string range_text(const char* name, const Range& range) {
    if (range.dimensions() == 0) return {};
    return std::string("; ") + name + ' ' + detail::sizes_text(range.data(), range.dimensions());
  }

  template <class Function, class... Args>
  Event enqueue(const detail::Call& call, Function function, const WaitList& after, Args... args) const {
    cl_event event = nullptr;
    after.submit(get());
    call.check(function(get(), args..., after.size(), after.data(), &event));
    return {adopt, event};
  }

  template <class Function, class Void, class... Args>
  Event transfer(const char* name, Function function, const detail::Part& part, detail::HostMemory<Void> host,
                 Pitch pitch, const WaitList& after, Args... args) const {
    check_number(name, host.number, part.number());
    if (part.host_bytes(pitch) > host.room) throw part.misfit(name, host.room);
    Event event = enqueue({name, {part}}, function, after, part.memory(), kAtOnce, args..., host.data);
    notes_of(event).transfer = event.get();
    if (host.is_temporary) event.wait();
    return event;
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
