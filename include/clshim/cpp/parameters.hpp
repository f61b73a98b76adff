// What a kernel wants as its arguments, and what it has been given.
#pragma once

#include <clshim/cpp/memory.hpp>

namespace clshim {

// A __local argument of this many bytes.
struct Local {
  size_t bytes;
};

namespace detail {

template <class Type>
constexpr Kind kind_of() {
  if constexpr (std::is_base_of_v<Buffer, Type>) return Kind::buffer;
  if constexpr (std::is_base_of_v<Image, Type>) return Kind::image;
  if constexpr (std::is_base_of_v<Sampler, Type>) return Kind::sampler;
  if constexpr (std::is_same_v<Type, Local>) return Kind::local_memory;
  return number_in<Type>();
}

struct Parameter {
  Parameter(cl_kernel kernel, cl_uint index) {
    const std::string type = text_or_nothing(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    kind = number = number_in(type);
    if (type.find('*') != std::string::npos) {
      cl_kernel_arg_address_qualifier space = 0;
      clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
      kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local_memory : Kind::buffer;
    }
    if (has_word("image1d_t image2d_t image3d_t", type)) kind = Kind::image;
    if (type == "sampler_t") kind = Kind::sampler;
  }

  // Both are unknown where the driver gives no types.
  Kind kind;
  Kind number;  // also of what a pointer points to

  // Only set_arg uses these. OpenCL does not retain a kernel's arguments.
  bool is_set = false;
  Handle<cl_mem> memory;
  Handle<cl_sampler> sampler;
};

template <>
struct Notes<cl_kernel> {
  explicit Notes(cl_kernel kernel) {
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
    for (cl_uint index = 0; index < count; ++index) parameters.emplace_back(kernel, index);
  }

  cl_uint count = 0;  // the size of `parameters`, which set_arg reads faster from here
  std::vector<Parameter> parameters;
  std::atomic<bool> is_launching{false};
};

}  // namespace detail
}  // namespace clshim
