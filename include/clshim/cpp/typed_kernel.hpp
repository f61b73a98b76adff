// A kernel that is called like a function, so that the compiler counts and converts its arguments.
#pragma once

#include <clshim/cpp/kernel.hpp>

namespace clshim {

// A kernel with one call's arguments, for Queue::run.
template <class SetArguments>
struct [[nodiscard]] KernelCall {
  Kernel kernel;
  SetArguments set_arguments;
};

// Such as TypedKernel<Buffer, float>. Any number of threads may run it at once.
template <class... Parameters>
class TypedKernel {
 public:
  TypedKernel() = default;
  TypedKernel(const Program& program, const char* name) : kernel_(program, name) {
    if (sizeof...(Parameters) != kernel_.argument_count()) {
      throw Error(CL_INVALID_KERNEL_ARGS, "TypedKernel")
          .about(std::to_string(sizeof...(Parameters)) + " stated for " + kernel_.text());
    }
    [[maybe_unused]] cl_uint index = 0;
    (kernel_.check_type(index++, detail::word_for<Parameters>()), ...);
  }

  auto operator()(const Parameters&... arguments) const {
    const auto set_arguments = [arguments...](const Kernel& kernel) { kernel.set_args(arguments...); };
    return KernelCall<decltype(set_arguments)>{kernel_, set_arguments};
  }

  // An integer would lose the fraction.
  template <class... Given,
            std::enable_if_t<((std::is_floating_point_v<Given> && std::is_integral_v<Parameters>) || ...), int> = 0>
  void operator()(const Given&... arguments) const = delete;

  // For queries.
  const Kernel& kernel() const { return kernel_; }

 private:
  Kernel kernel_;
};

}  // namespace clshim
