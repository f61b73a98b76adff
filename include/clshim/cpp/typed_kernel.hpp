// A kernel that is called like a function, so that the compiler counts and converts its arguments.
#pragma once

#include <clshim/cpp/kernel.hpp>
#include <thread>
#include <tuple>

namespace clshim {

namespace detail {

// It is held from a call's first argument to its launch. That is short, and a mutex would cost as much as five
// arguments.
class LaunchLock {
 public:
  explicit LaunchLock(Notes<cl_kernel>& kernel) : is_held_(kernel.is_launching) {
    while (is_held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  ~LaunchLock() { is_held_.store(false, std::memory_order_release); }
  LaunchLock(const LaunchLock&) = delete;
  LaunchLock& operator=(const LaunchLock&) = delete;

 private:
  std::atomic<bool>& is_held_;
};

}  // namespace detail

// A kernel with one call's arguments, for Queue::run.
template <class... Arguments>
class [[nodiscard]] KernelCall {
 public:
  KernelCall(const Kernel& kernel, const Arguments&... arguments) : kernel_(kernel), arguments_(arguments...) {}

 private:
  friend struct Queue;

  void set_arguments() const {
    cl_kernel raw = kernel_.get();
    const detail::Parameter* const parameters = kernel_.notes().parameters.data();
    const auto pass_all = [&](const Arguments&... arguments) {
      [[maybe_unused]] cl_uint index = 0;
      ((kernel_.pass(raw, index, parameters[index], arguments), ++index), ...);
    };
    std::apply(pass_all, arguments_);
  }

  Kernel kernel_;
  std::tuple<Arguments...> arguments_;
};

// Such as TypedKernel<Buffer, float>. Any number of threads may run it at once. It keeps no argument alive.
template <class... Parameters>
class TypedKernel {
 public:
  TypedKernel() = default;
  TypedKernel(const Program& program, const char* name) : kernel_(program, name) {
    if (sizeof...(Parameters) != kernel_.notes().count) {
      throw Error(CL_INVALID_KERNEL_ARGS, "TypedKernel")
          .about(std::to_string(sizeof...(Parameters)) + " stated for " + kernel_.text());
    }
    [[maybe_unused]] cl_uint index = 0;
    (kernel_.parameter_for(index++, detail::kind_of<Parameters>()), ...);
  }

  KernelCall<std::decay_t<Parameters>...> operator()(const Parameters&... arguments) const {
    return {kernel_, arguments...};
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
