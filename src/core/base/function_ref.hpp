#pragma once

#include <utility>

namespace clshim_impl {

// A reference to a lambda, for use as a parameter. Unlike std::function, making one cannot run out of memory.
template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Lambda>
  FunctionRef(const Lambda& lambda) : lambda_(&lambda), call_(&call<Lambda>) {}

  Result operator()(Args... args) const { return call_(lambda_, std::forward<Args>(args)...); }

 private:
  template <class Lambda>
  static Result call(const void* lambda, Args... args) {
    return (*static_cast<const Lambda*>(lambda))(std::forward<Args>(args)...);
  }

  const void* lambda_;
  Result (*call_)(const void* lambda, Args... args);
};

using Work = FunctionRef<void()>;

}  // namespace clshim_impl
