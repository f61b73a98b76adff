#pragma once

#include <clshim/cpp/parameters.hpp>
#include <clshim/cpp/program.hpp>

namespace clshim {

// It keeps the buffers, images and samplers that are set as its arguments alive, until they are replaced.
// As in OpenCL, only one thread at a time may set arguments, and its copies are the same kernel.
struct Kernel : Handle<cl_kernel> {
  using Handle::Handle;
  Kernel() = default;
  Kernel(const Program& program, const char* name) try
      : Handle(adopt, detail::create("clCreateKernel", clCreateKernel, program.get(), name)) {
  } catch (const Error& error) {
    const std::string known = detail::text_or_nothing(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES);
    throw error.about('"' + std::string(name != nullptr ? name : "") + '"' +
                      (known.empty() ? "" : " in a program that has " + known));
  }

  // A value, a buffer, an image, a sampler (owning or raw), or Local. A value of another type is refused.
  template <class Value>
  void set_arg(cl_uint index, const Value& value) const {
    detail::Parameter& parameter = parameter_for(index, detail::kind_of<Value>());
    pass(get(), index, parameter, value);
    parameter.is_set = true;
    if constexpr (std::is_base_of_v<Handle<cl_mem>, Value>) parameter.memory = value;
    if constexpr (std::is_base_of_v<Handle<cl_sampler>, Value>) parameter.sampler = value;
    if constexpr (std::is_same_v<Value, cl_mem>) parameter.memory = {retain, value};
    if constexpr (std::is_same_v<Value, cl_sampler>) parameter.sampler = {retain, value};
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
  friend struct Queue;
  template <class...>
  friend class TypedKernel;
  template <class...>
  friend class KernelCall;

  detail::Notes<cl_kernel>& notes() const {
    if (notes_of(*this) == nullptr) detail::fail(CL_INVALID_KERNEL, "an empty Kernel");  // PoCL 3.1 would crash
    return *notes_of(*this);
  }

  detail::Parameter& parameter_for(cl_uint index, detail::Kind given) const {
    if (index >= notes().count) refuse(index, "a value", {}, CL_INVALID_ARG_INDEX);
    detail::Parameter& parameter = notes().parameters[index];
    if (!detail::fits(given, parameter.kind)) refuse(index, "", given);
    return parameter;
  }

  // The value's own type has been checked. That of a buffer's elements is known only now.
  template <class Value>
  void pass(cl_kernel raw, cl_uint index, const detail::Parameter& parameter, const Value& value) const {
    if constexpr (std::is_same_v<Value, Local>) {
      set_bytes(raw, index, value.bytes, nullptr);
    } else if constexpr (std::is_base_of_v<Handle<cl_mem>, Value>) {
      if (value ? !detail::fits(notes_of(value)->number, parameter.number) : was_moved_away(value))
        refuse_memory(index, value);
      pass(raw, index, parameter, value.get());
    } else if constexpr (std::is_base_of_v<Handle<cl_sampler>, Value>) {
      pass(raw, index, parameter, value.get());
    } else {
      static_assert(std::is_trivially_copyable_v<Value>, "a kernel argument is copied byte by byte");
      static_assert(!std::is_pointer_v<Value> || std::is_same_v<Value, cl_mem> || std::is_same_v<Value, cl_sampler>,
                    "a kernel cannot follow a host pointer: pass a Buffer");
      set_bytes(raw, index, sizeof value, &value);  // NOLINT(bugprone-sizeof-expression): handles are pointers
    }
  }

  void set_bytes(cl_kernel raw, cl_uint index, size_t size, const void* value) const {
    const cl_int status = clSetKernelArg(raw, index, size, value);
    if (status != CL_SUCCESS) refuse_bytes(index, size, status);
  }

  // The rest only gives words to errors.
  [[noreturn]] void refuse(cl_uint index, const char* given, detail::Kind kind = {},
                           cl_int status = CL_INVALID_ARG_VALUE) const {
    throw Error(status, "clSetKernelArg")
        .about(given + std::string(detail::word_for(kind)) + " for " + argument_text(index) + " of " + text());
  }

  [[noreturn]] void refuse_memory(cl_uint index, const Handle<cl_mem>& memory) const {
    refuse(index, memory ? "a buffer of " : "a handle that was moved away", detail::number_of(memory));
  }

  [[noreturn]] void refuse_bytes(cl_uint index, size_t size, cl_int status) const {
    refuse(index, (std::to_string(size) + " bytes").c_str(), {}, status);
  }

  std::string text() const {
    if (!*this) return "an empty Kernel";
    return "the kernel \"" + detail::text_or_nothing(clGetKernelInfo, get(), CL_KERNEL_FUNCTION_NAME) +
           "\", which takes " + std::to_string(notes().count) + (notes().count == 1 ? " argument" : " arguments");
  }

  std::string argument_text(cl_uint index) const {
    const std::string type = detail::text_or_nothing(clGetKernelArgInfo, get(), index, CL_KERNEL_ARG_TYPE_NAME);
    const std::string name = detail::text_or_nothing(clGetKernelArgInfo, get(), index, CL_KERNEL_ARG_NAME);
    const std::string declaration = type.empty() ? name : type + ' ' + name;
    return "argument " + std::to_string(index) + (name.empty() ? "" : " (" + declaration + ')');
  }

  std::string unset_arguments_text() const {
    std::string unset;
    for (cl_uint index = 0; index < notes().count; ++index) {
      if (!notes().parameters[index].is_set) unset += (unset.empty() ? "; not set: " : ", ") + argument_text(index);
    }
    return unset;
  }
};

}  // namespace clshim
