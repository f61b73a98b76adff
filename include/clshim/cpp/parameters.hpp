// What a kernel wants as its arguments, and what it has been given.
#pragma once

#include <clshim/cpp/memory.hpp>
#include <mutex>
#include <thread>

namespace clshim {

// A __local argument of this many bytes.
struct Local {
  size_t bytes;
};

namespace detail {

template <class Type>
constexpr std::string_view word_for() {
  if constexpr (std::is_base_of_v<Buffer, Type>) return "a buffer";
  if constexpr (std::is_base_of_v<Image, Type>) return "an image";
  if constexpr (std::is_base_of_v<Sampler, Type>) return "a sampler";
  if constexpr (std::is_same_v<Type, Local>) return "local memory";
  return number_in<Type>();
}

struct Parameter {
  Parameter(cl_kernel kernel, cl_uint index) {
    const std::string type = text_or_nothing(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    word = number = number_in(type);
    if (type.find('*') != std::string::npos) {
      cl_kernel_arg_address_qualifier space = 0;
      clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
      word = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? word_for<Local>() : word_for<Buffer>();
    }
    if (has_word("image1d_t image2d_t image3d_t", type)) word = word_for<Image>();
    if (type == "sampler_t") word = word_for<Sampler>();
  }

  // Both are empty where the driver gives no types.
  std::string_view word;
  std::string_view number;  // also of what a pointer points to

  // OpenCL does not retain a kernel's arguments.
  Handle<cl_mem> memory;
  Handle<cl_sampler> sampler;
  std::vector<std::thread::id> setters;  // the threads that have set it, the latest last
};

template <>
struct Notes<cl_kernel> {
  std::recursive_mutex mutex;
  std::vector<Parameter> parameters;
};

}  // namespace detail
}  // namespace clshim
