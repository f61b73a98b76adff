#pragma once

#include <clshim/cpp/geometry.hpp>
#include <clshim/cpp/memory.hpp>
#include <clshim/cpp/program.hpp>
#include <type_traits>

namespace clshim {

// A __local argument of this many bytes.
struct Local {
  size_t bytes;
};

struct Kernel : Handle<cl_kernel> {
  using Handle::Handle;
  Kernel() = default;
  Kernel(const Program& program, const char* name)
      : Handle(adopt, detail::create("clCreateKernel", clCreateKernel, program.get(), name)) {}

  // A value, a buffer, an image, a sampler (owning or raw), or Local.
  template <class Value>
  void set_arg(cl_uint index, const Value& value) const {
    if constexpr (std::is_same_v<Value, Local>) {
      set_bytes(index, value.bytes, nullptr);
    } else if constexpr (std::is_base_of_v<Handle<cl_mem>, Value> || std::is_base_of_v<Handle<cl_sampler>, Value>) {
      set_arg(index, value.get());
    } else {
      static_assert(std::is_trivially_copyable_v<Value>, "a kernel argument is copied byte by byte");
      static_assert(!std::is_pointer_v<Value> || std::is_same_v<Value, cl_mem> || std::is_same_v<Value, cl_sampler>,
                    "a kernel cannot follow a host pointer: pass a Buffer");
      set_bytes(index, sizeof value, &value);  // NOLINT(bugprone-sizeof-expression): handles are pointers
    }
  }

  template <class... Values>
  void set_args(const Values&... values) const {
    [[maybe_unused]] cl_uint index = 0;
    (set_arg(index++, values), ...);
  }

  template <cl_kernel_info Name>
  auto info() const {
    return detail::info<detail::Asked::kernel, Name>("clGetKernelInfo", clGetKernelInfo, get());
  }

  // The program must be built with -cl-kernel-arg-info.
  template <cl_kernel_arg_info Name>
  auto arg_info(cl_uint index) const {
    return detail::info<detail::Asked::argument, Name>("clGetKernelArgInfo", clGetKernelArgInfo, get(), index);
  }

  template <cl_kernel_work_group_info Name>
  auto work_group_info(const Device& device) const {
    return detail::info<detail::Asked::work_group, Name>("clGetKernelWorkGroupInfo", clGetKernelWorkGroupInfo, get(),
                                                         device.get());
  }

  // `input` is a work-group's size or a count of sub-groups, where the parameter takes one.
  template <cl_uint Name>
  auto sub_group_info(const Device& device, const Range& input = {}) const {
    const auto ask = [&](cl_uint name, size_t room, void* value, size_t* size) {
      return clshim_get_symbols()->clGetKernelSubGroupInfo(
          get(), device.get(), name, input.dimensions() * sizeof(size_t), input.data(), room, value, size);
    };
    return detail::info<detail::Asked::sub_group, Name>("clGetKernelSubGroupInfo", ask);
  }

 private:
  void set_bytes(cl_uint index, size_t size, const void* value) const {
    const cl_int status = clSetKernelArg(get(), index, size, value);
    if (status != CL_SUCCESS) throw Error(status, "clSetKernelArg for argument " + std::to_string(index));
  }
};

}  // namespace clshim
