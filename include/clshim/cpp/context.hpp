#pragma once

#include <clshim/cpp/device.hpp>

namespace clshim {

struct Context : Handle<cl_context> {
  using Handle::Handle;
  Context() = default;
  explicit Context(const Device& device) : Handle(adopt, create(device.platform().get(), device.get())) {}

  template <cl_context_info Name>
  auto info() const {
    return detail::info<detail::Asked::context, Name>("clGetContextInfo", clGetContextInfo, get());
  }

 private:
  static cl_context create(cl_platform_id platform, cl_device_id device) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
                                                0};
    return detail::create("clCreateContext", clCreateContext, properties, 1U, &device, nullptr, nullptr);
  }
};

}  // namespace clshim
