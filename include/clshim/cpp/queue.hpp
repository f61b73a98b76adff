#pragma once

#include <clshim/cpp/event.hpp>
#include <clshim/cpp/kernel.hpp>
#include <initializer_list>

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

  // An empty `local` leaves the work-group size to the driver.
  Event run(const Kernel& kernel, std::initializer_list<size_t> global,
            std::initializer_list<size_t> local = {}) const {
    constexpr const char* kCall = "clEnqueueNDRangeKernel";
    if (local.size() != 0 && local.size() != global.size()) throw Error(CL_INVALID_WORK_DIMENSION, kCall);
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(get(), kernel.get(), static_cast<cl_uint>(global.size()), nullptr, global.begin(),
                                 local.size() != 0 ? local.begin() : nullptr, 0, nullptr, &event),
          kCall);
    return {adopt, event};
  }

  // Reads and writes block.
  void read(const Buffer& buffer, void* to, size_t size, size_t offset = 0) const {
    check(clEnqueueReadBuffer(get(), buffer.get(), CL_TRUE, offset, size, to, 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  }
  void write(const Buffer& buffer, const void* from, size_t size, size_t offset = 0) const {
    check(clEnqueueWriteBuffer(get(), buffer.get(), CL_TRUE, offset, size, from, 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  // The top left corner of a 2D image, tightly packed in host memory.
  void read(const Image& image, void* to, size_t width, size_t height) const {
    const size_t origin[] = {0, 0, 0};
    const size_t region[] = {width, height, 1};
    check(clEnqueueReadImage(get(), image.get(), CL_TRUE, origin, region, 0, 0, to, 0, nullptr, nullptr),
          "clEnqueueReadImage");
  }
  void write(const Image& image, const void* from, size_t width, size_t height) const {
    const size_t origin[] = {0, 0, 0};
    const size_t region[] = {width, height, 1};
    check(clEnqueueWriteImage(get(), image.get(), CL_TRUE, origin, region, 0, 0, from, 0, nullptr, nullptr),
          "clEnqueueWriteImage");
  }

  void flush() const { check(clFlush(get()), "clFlush"); }
  void finish() const { check(clFinish(get()), "clFinish"); }
};

}  // namespace clshim
