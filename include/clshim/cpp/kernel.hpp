#pragma once

#include <clshim/cpp/parameters.hpp>
#include <clshim/cpp/program.hpp>

namespace clshim {

// It keeps the buffers, images and samplers that are set as its arguments alive, until they are replaced.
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
    const auto lock = this->lock();
    check_type(index, detail::word_for<Value>());
    if constexpr (std::is_same_v<Value, Local>) {
      set_bytes(index, value.bytes, nullptr);
    } else if constexpr (std::is_base_of_v<Handle<cl_mem>, Value>) {
      if (was_moved_away(value)) refuse(index, "a handle that was moved away");
      if (value) check_type(index, "", notes_of(value).number);
      set_arg(index, value.get());
    } else if constexpr (std::is_base_of_v<Handle<cl_sampler>, Value>) {
      set_arg(index, value.get());
    } else {
      static_assert(std::is_trivially_copyable_v<Value>, "a kernel argument is copied byte by byte");
      static_assert(!std::is_pointer_v<Value> || std::is_same_v<Value, cl_mem> || std::is_same_v<Value, cl_sampler>,
                    "a kernel cannot follow a host pointer: pass a Buffer");
      set_bytes(index, sizeof value, &value);  // NOLINT(bugprone-sizeof-expression): handles are pointers
      if constexpr (std::is_same_v<Value, cl_mem>) parameters()[index].memory = {retain, value};
      if constexpr (std::is_same_v<Value, cl_sampler>) parameters()[index].sampler = {retain, value};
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
  friend struct Queue;
  template <class...>
  friend class TypedKernel;

  std::unique_lock<std::recursive_mutex> lock() const {
    if (!*this) throw Error(CL_INVALID_KERNEL, "an empty Kernel");  // PoCL 3.1 would crash
    return std::unique_lock(notes_of(*this).mutex);
  }

  std::vector<detail::Parameter>& parameters() const {
    std::vector<detail::Parameter>& all = notes_of(*this).parameters;
    for (cl_uint index = 0, count = all.empty() ? argument_count() : 0; index < count; ++index) {
      all.emplace_back(get(), index);
    }
    return all;
  }

  void check_type(cl_uint index, std::string_view word, std::string_view buffers_number = "") const {
    if (index >= parameters().size()) refuse(index, "a value", CL_INVALID_ARG_INDEX);
    if (!detail::fits(word, parameters()[index].word)) refuse(index, std::string(word));
    if (!detail::fits(buffers_number, parameters()[index].number)) {
      refuse(index, "a buffer of " + std::string(buffers_number));
    }
  }

  void set_bytes(cl_uint index, size_t size, const void* value) const {
    const cl_int status = clSetKernelArg(get(), index, size, value);
    if (status != CL_SUCCESS) refuse(index, std::to_string(size) + " bytes", status);
    std::vector<std::thread::id>& setters = parameters()[index].setters;
    setters.erase(std::remove(setters.begin(), setters.end(), std::this_thread::get_id()), setters.end());
    setters.push_back(std::this_thread::get_id());
  }

  void check_arguments_are_ours() const {
    for (const detail::Parameter& parameter : parameters()) {
      const auto ours = std::find(parameter.setters.begin(), parameter.setters.end(), std::this_thread::get_id());
      if (ours == parameter.setters.end() || ours + 1 == parameter.setters.end()) continue;
      throw Error(CL_INVALID_KERNEL_ARGS, "Kernel").about("another thread has replaced an argument: use a TypedKernel");
    }
  }

  [[noreturn]] void refuse(cl_uint index, const std::string& given, cl_int status = CL_INVALID_ARG_VALUE) const {
    throw Error(status, "clSetKernelArg").about(given + " for " + argument_text(index) + " of " + text());
  }

  // The rest only gives words to errors.
  cl_uint argument_count() const {
    cl_uint count = 0;
    clGetKernelInfo(get(), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
    return count;
  }

  std::string text() const {
    if (!*this) return "an empty Kernel";
    return "the kernel \"" + detail::text_or_nothing(clGetKernelInfo, get(), CL_KERNEL_FUNCTION_NAME) +
           "\", which takes " + std::to_string(argument_count()) + (argument_count() == 1 ? " argument" : " arguments");
  }

  std::string argument_text(cl_uint index) const {
    const std::string type = detail::text_or_nothing(clGetKernelArgInfo, get(), index, CL_KERNEL_ARG_TYPE_NAME);
    const std::string name = detail::text_or_nothing(clGetKernelArgInfo, get(), index, CL_KERNEL_ARG_NAME);
    const std::string declaration = type.empty() ? name : type + ' ' + name;
    return "argument " + std::to_string(index) + (name.empty() ? "" : " (" + declaration + ')');
  }

  std::string unset_arguments_text() const {
    const auto lock = this->lock();
    std::string unset;
    for (cl_uint index = 0; index < argument_count(); ++index) {
      if (parameters()[index].setters.empty()) unset += (unset.empty() ? "; not set: " : ", ") + argument_text(index);
    }
    return unset;
  }
};

}  // namespace clshim
