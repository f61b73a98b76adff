#pragma once

#include <algorithm>
#include <clshim/cpp/callback.hpp>
#include <clshim/cpp/context.hpp>
#include <clshim/cpp/part.hpp>

namespace clshim {

struct Memory : Handle<cl_mem> {
  using Handle::Handle;

  // Takes both CL_MEM_* and CL_PIPE_* parameters.
  template <cl_mem_info Name>
  auto info() const {
    if constexpr (Name >= CL_IMAGE_FORMAT) {
      return detail::info<detail::Asked::pipe, Name>("clGetPipeInfo", clshim_get_symbols()->clGetPipeInfo, get());
    } else {
      return detail::info<detail::Asked::memory, Name>("clGetMemObjectInfo", clGetMemObjectInfo, get());
    }
  }

  // Calls callback() when the driver is done with the object, and so with any host memory that it uses.
  template <class Callback>
  void on_destroy(Callback callback) const {
    detail::hand_over("clSetMemObjectDestructorCallback", std::move(callback),
                      [&](void* kept) { return clSetMemObjectDestructorCallback(get(), &destroyed<Callback>, kept); });
  }

 private:
  template <class Callback>
  static void CL_CALLBACK destroyed(cl_mem /*object*/, void* kept) {
    detail::call_once<Callback>(kept);
  }
};

// A buffer that is made from typed elements knows their type, and is checked against kernels, transfers and fills.
struct Buffer : Memory {
  using Memory::Memory;
  Buffer() = default;
  Buffer(const Context& context, cl_mem_flags flags, size_t size, detail::Target host = nullptr)
      : Buffer(create(context, flags, size, host)) {}

  // With CL_MEM_USE_HOST_PTR the buffer would outlive its memory. For a copy, use copy_of.
  template <class Elements, std::enable_if_t<detail::is_temporary<Elements>(), int> = 0>
  Buffer(const Context& context, cl_mem_flags flags, size_t size, Elements&& temporary) = delete;

  template <class Element>
  static Buffer of(const Context& context, cl_mem_flags flags, size_t count) {
    return create(context, flags, count * sizeof(Element), detail::Source(static_cast<Element*>(nullptr)));
  }

  // These start as a copy of data that is only read: bytes, or the elements of a vector or an array.
  static Buffer copy_of(const Context& context, cl_mem_flags flags, size_t size, detail::Source data) {
    return create(context, flags | CL_MEM_COPY_HOST_PTR, size, data);
  }
  template <class Elements>
  static Buffer copy_of(const Context& context, cl_mem_flags flags, const Elements& elements) {
    return copy_of(context, flags, detail::bytes_in(elements), elements);
  }

  ByteRange whole() const { return ByteRange(info<CL_MEM_SIZE>()); }

  // It shares this buffer's memory. The offset must be a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, which counts bits.
  Buffer sub_buffer(ByteRange bytes, cl_mem_flags flags = 0) const {
    const cl_buffer_region region = {bytes.offset, bytes.size};
    const detail::Call call = {"clCreateSubBuffer", {{*this, bytes}}};
    const size_t size = whole().size;
    // NVIDIA's driver would accept it.
    if (bytes.offset > size || bytes.size > size - bytes.offset) call.check(CL_INVALID_VALUE);
    cl_int status = CL_SUCCESS;
    Buffer part(adopt, clCreateSubBuffer(get(), flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    call.check(status);
    add_notes(part) = *notes_of(*this);
    return part;
  }

 private:
  template <class Void>
  static Buffer create(const Context& context, cl_mem_flags flags, size_t size, detail::HostMemory<Void> host) try {
    if (size > host.room) throw Error(CL_INVALID_HOST_PTR, "clCreateBuffer").about("the host memory is too small");
    Buffer buffer(adopt, detail::create("clCreateBuffer", clCreateBuffer, context.get(), flags, size,
                                        const_cast<void*>(host.data)));
    add_notes(buffer).number = host.number;
    return buffer;
  } catch (const Error& error) {
    throw error.about(std::to_string(size) + " bytes");
  }
};

struct Image : Memory {
  using Memory::Memory;
  Image() = default;
  Image(const Context& context, cl_mem_flags flags, const cl_image_format& format, const cl_image_desc& description,
        void* host = nullptr) try
      : Memory(adopt,
               detail::create("clCreateImage", clCreateImage, context.get(), flags, &format, &description, host)) {
  } catch (const Error& error) {
    const size_t sides[] = {description.image_width, description.image_height, description.image_depth};
    throw error.about(detail::sizes_text(sides, description.image_type == CL_MEM_OBJECT_IMAGE3D ? 3 : 2) + " pixels");
  }
  Image(const Context& context, cl_mem_flags flags, const cl_image_format& format, size_t width, size_t height,
        void* host = nullptr)
      : Image(context, flags, format, flat(width, height), host) {}

  // Takes both CL_IMAGE_* and CL_MEM_* parameters.
  template <cl_uint Name>
  auto info() const {
    if constexpr (Name >= CL_IMAGE_FORMAT) {
      return detail::info<detail::Asked::image, Name>("clGetImageInfo", clGetImageInfo, get());
    } else {
      return Memory::info<Name>();
    }
  }

  Region whole() const {
    const cl_mem_object_type type = info<CL_MEM_TYPE>();
    const bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const size_t layers = is_array ? info<CL_IMAGE_ARRAY_SIZE>() : std::max<size_t>(info<CL_IMAGE_DEPTH>(), 1);
    const size_t height = info<CL_IMAGE_HEIGHT>();
    return height == 0 ? Extent(info<CL_IMAGE_WIDTH>(), layers) : Extent(info<CL_IMAGE_WIDTH>(), height, layers);
  }

 private:
  static cl_image_desc flat(size_t width, size_t height) {
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = width;
    description.image_height = height;
    return description;
  }
};

struct Sampler : Handle<cl_sampler> {
  using Handle::Handle;
  Sampler() = default;
  // Through the table, where the call is declared and not deprecated at every CL_TARGET_OPENCL_VERSION.
  Sampler(const Context& context, bool normalized, cl_addressing_mode addressing, cl_filter_mode filter)
      : Handle(adopt, detail::create("clCreateSampler", clshim_get_symbols()->clCreateSampler, context.get(),
                                     static_cast<cl_bool>(normalized), addressing, filter)) {}

  template <cl_sampler_info Name>
  auto info() const {
    return detail::info<detail::Asked::sampler, Name>("clGetSamplerInfo", clGetSamplerInfo, get());
  }
};

}  // namespace clshim
