#pragma once

#include <clshim/cpp/info.hpp>

namespace clshim {

struct Platform : Handle<cl_platform_id> {
  using Handle::Handle;

  template <cl_platform_info Name>
  auto info() const {
    return detail::info<detail::Asked::platform, Name>("clGetPlatformInfo", clGetPlatformInfo, get());
  }
};

struct Device : Handle<cl_device_id> {
  using Handle::Handle;

  template <cl_device_info Name>
  auto info() const {
    return detail::info<detail::Asked::device, Name>("clGetDeviceInfo", clGetDeviceInfo, get());
  }

  Platform platform() const { return {adopt, info<CL_DEVICE_PLATFORM>()}; }
  clshim_support support(const char* function) const { return clshim_query_support(get(), function, nullptr); }
};

namespace detail {

// Empty on failure. Platforms and root devices are not counted, so adopting them is right.
template <class Object, class Function, class... Args>
std::vector<Object> list(Function function, Args... args) {
  cl_uint size = 0;
  if (function(args..., 0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::vector<decltype(Object().get())> raws(size);
  if (function(args..., size, raws.data(), nullptr) != CL_SUCCESS) return {};
  std::vector<Object> objects(size);
  for (cl_uint i = 0; i < size; ++i) objects[i] = Object(adopt, raws[i]);
  return objects;
}

inline std::string folded(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return text;
}

}  // namespace detail

// These three are templates only so that a file that does not call them does not compile them.

// Empty without OpenCL; clshim_status_text says why.
template <class Object = Platform>
std::vector<Object> platforms() {
  return detail::list<Object>(clGetPlatformIDs);
}

// Across all platforms, passing over those that are empty or that fail.
template <class Object = Device>
std::vector<Object> devices(cl_device_type type = CL_DEVICE_TYPE_ALL) {
  std::vector<Object> all;
  for (const auto& platform : platforms<decltype(Object().platform())>()) {
    for (Object& device : detail::list<Object>(clGetDeviceIDs, platform.get(), type)) all.push_back(std::move(device));
  }
  return all;
}

// `wish` is "gpu", "cpu", "accelerator", an index into devices(), or a part of a name in any case. An empty wish takes
// the first GPU, or else the first device. Throws CL_DEVICE_NOT_FOUND with the reason.
template <class Object = Device>
Object pick_device(const std::string& wish = {}) {
  const std::string word = detail::folded(wish);
  const std::vector<Object> all = devices<Object>();
  if (all.empty()) throw Error(CL_DEVICE_NOT_FOUND, clshim_status_text());
  const cl_device_type type = word == "gpu" || word.empty() ? CL_DEVICE_TYPE_GPU
                              : word == "cpu"               ? CL_DEVICE_TYPE_CPU
                              : word == "accelerator"       ? CL_DEVICE_TYPE_ACCELERATOR
                                                            : 0;
  // A number beyond the list, such as 4090, is part of a name.
  for (size_t index = 0; index < all.size(); ++index) {
    if (word == std::to_string(index)) return all[index];
  }
  const bool can_be_name = word.size() > 2 || word.find_first_not_of("0123456789") != std::string::npos;
  std::string names;
  for (const Object& device : all) {
    try {
      const std::string name = device.template info<CL_DEVICE_NAME>();
      names += (names.empty() ? "" : ", ") + name;
      if (type != 0 ? (device.template info<CL_DEVICE_TYPE>() & type) != 0
                    : can_be_name && detail::folded(name).find(word) != std::string::npos) {
        return device;
      }
    } catch (const Error&) {  // a device that cannot answer is not the one
    }
  }
  if (word.empty()) return all.front();
  throw Error(CL_DEVICE_NOT_FOUND, "no device matches \"" + wish + "\" among " + names);
}

}  // namespace clshim
