// A fake as a plain library that exports every function.
#include "fake.hpp"

namespace {

// Like the Khronos loader, it refuses all calls once its destructor has run. Its handles' own table goes on working.
bool has_shut_down = false;
#ifdef __GNUC__
[[gnu::destructor]] void shut_down() { has_shut_down = true; }
#endif

template <class R, class... A>
R call(R(CL_API_CALL* function)(A...), A... args) {
  return has_shut_down ? clshim_impl::fail<R>(CL_INVALID_OPERATION, args...) : function(args...);
}

template <class Function>
auto unless_shut_down(Function function) {
  return [function](auto... args) { return call(function, args...); };
}

}  // namespace

#define FAKE_ROW(name, slot, since, extension, result, arity, parameters)                      \
  FAKE_EXPORT result CL_API_CALL name(CLSHIM_EACH_##arity(CLSHIM_PARAMETER, name)) {           \
    return unless_shut_down(fake::functions.name)(CLSHIM_EACH_##arity(CLSHIM_ARGUMENT, name)); \
  }
CLSHIM_ENTRY_POINTS(FAKE_ROW)
