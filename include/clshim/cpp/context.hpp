#pragma once

#include <clshim/cpp/device.hpp>

namespace clshim {

struct Context : Handle<cl_context> {
  using Handle::Handle;
  Context() = default;
  explicit Context(const Device& device) : Handle(adopt, create(device, nullptr, nullptr)) {}

  // Calls on_error(const char* message) for each error that the driver reports, on any thread. Drivers before OpenCL
  // 3.0 do not say when a context has ended, so there the callback is never destroyed.
  template <class Callback>
  Context(const Device& device, Callback on_error) {
    auto* const kept = new Callback(std::move(on_error));
    try {
      *this = Context(adopt, create(device, &notified<Callback>, kept));
    } catch (...) {
      delete kept;
      throw;
    }
    clshim_get_symbols()->clSetContextDestructorCallback(get(), &destroyed<Callback>, kept);
  }

  template <cl_context_info Name>
  auto info() const {
    return detail::info<detail::Asked::context, Name>("clGetContextInfo", clGetContextInfo, get());
  }

  template <class Formats = std::vector<cl_image_format>>
  Formats image_formats(cl_mem_flags flags = CL_MEM_READ_WRITE, cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D) const {
    constexpr const char* kCall = "clGetSupportedImageFormats";
    cl_uint count = 0;
    check(clGetSupportedImageFormats(get(), flags, type, 0, nullptr, &count), kCall);
    Formats formats(count);
    if (count > 0) check(clGetSupportedImageFormats(get(), flags, type, count, formats.data(), nullptr), kCall);
    return formats;
  }

 private:
  using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

  static cl_context create(const Device& device, Notify notify, void* kept) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                reinterpret_cast<cl_context_properties>(device.platform().get()), 0};
    cl_device_id raw = device.get();
    return detail::create("clCreateContext", clCreateContext, properties, 1U, &raw, notify, kept);
  }

  template <class Callback>
  static void CL_CALLBACK notified(const char* message, const void* /*details*/, size_t /*size*/, void* kept) {
    try {
      (*static_cast<Callback*>(kept))(message);
    } catch (...) {  // it cannot pass through the driver
    }
  }

  template <class Callback>
  static void CL_CALLBACK destroyed(cl_context /*context*/, void* kept) {
    delete static_cast<Callback*>(kept);
  }
};

}  // namespace clshim
