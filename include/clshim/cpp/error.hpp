#pragma once

#include <clshim/kit.h>

#include <new>
#include <string>
#include <system_error>
#include <utility>

namespace clshim {

inline const std::error_category& opencl_category() noexcept {
  struct Category final : std::error_category {
    const char* name() const noexcept override { return "OpenCL"; }
    std::string message(int code) const override {
      return clshim_error_name(code) + (" (" + std::to_string(code) + "): ") + clshim_error_description(code);
    }
  };
  // Never destroyed: static destructors may meet errors.
  alignas(Category) static char storage[sizeof(Category)];
  static const auto* const category = new (storage) Category;
  return *category;
}

inline std::error_code error_code(cl_int code) noexcept { return {code, opencl_category()}; }

// what() names the call and the code, and then what the call was given.
class Error : public std::system_error {
 public:
  Error(cl_int code, const std::string& call, std::string build_log = {})
      : std::system_error(error_code(code), call), build_log_(std::move(build_log)) {}

  // A copy whose what() ends in `subject`.
  Error about(const std::string& subject) const {
    Error described = *this;
    described.what_ = what() + (" [" + subject + ']');
    return described;
  }

  const char* what() const noexcept override { return what_.empty() ? std::system_error::what() : what_.c_str(); }

  // The compiler's output after a failed build; otherwise empty.
  const std::string& build_log() const noexcept { return build_log_; }

 private:
  std::string build_log_;
  std::string what_;
};

namespace detail {

// The throw has a function of its own, which keeps check() small enough to be inlined.
[[noreturn]] inline void fail(cl_int code, const char* call) { throw Error(code, call); }

}  // namespace detail

inline void check(cl_int code, const char* call) {
  if (code != CL_SUCCESS) detail::fail(code, call);
}

}  // namespace clshim
