// The cl* functions. Each jumps through its own slot, which leads to the loader until that has published a table.
// The compiler checks every row of the list here, against the declarations in the Khronos headers.
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include <atomic>

#include "api/loader.hpp"
#include "api/signature.hpp"

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define CLSHIM_THREAD_SANITIZER
#endif
#elif defined(__SANITIZE_THREAD__)
#define CLSHIM_THREAD_SANITIZER
#endif

namespace clshim::api {
namespace {

template <Fn, class>
struct FirstCall;
template <Fn F, class R, class... A>
struct FirstCall<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) { return (load().symbols->*Entry<F>::kMember)(args...); }
};

template <Fn F>
std::atomic<Pointer<F>> slot{&FirstCall<F, Pointer<F>>::call};

template <Fn F>
Pointer<F> target() {
#if defined(__GNUC__) && defined(__x86_64__) && !defined(CLSHIM_THREAD_SANITIZER)
  // On x86 every aligned load is an acquire load, but only a plain one is folded into the jump. A stale value is
  // harmless: it is FirstCall, which synchronises by itself.
  return *reinterpret_cast<const Pointer<F>*>(static_cast<const void*>(&slot<F>));
#else
  return slot<F>.load(std::memory_order_acquire);
#endif
}

}  // namespace
}  // namespace clshim::api

#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters)                     \
  extern "C" result CL_API_CALL name(CLSHIM_EACH_##arity(CLSHIM_PARAMETER, name)) {             \
    return clshim::api::target<clshim::Fn::name>()(CLSHIM_EACH_##arity(CLSHIM_ARGUMENT, name)); \
  }
CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW

namespace clshim::api {

discovery::Self self() {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) &::name,
  return {{CLSHIM_ENTRY_POINTS(CLSHIM_ROW)}, CLSHIM_IS_DROP_IN};
#undef CLSHIM_ROW
}

void publish(const clshim_symbols& symbols) {
#define CLSHIM_ROW(name, number, since, extension, result, arity, parameters) \
  slot<Fn::name>.store(symbols.name, std::memory_order_release);
  CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
}

}  // namespace clshim::api
