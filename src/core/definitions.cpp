// The cl* functions. Each is one jump through its slot.
// Nothing else refers to them, so a library that calls only through clshim_get_symbols does not bring this file along.
// The compiler checks every row of the list against the declarations in the Khronos headers.
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include "core/dispatch.hpp"
#include "core/loading.hpp"

#ifndef CLSHIM_TABLE_ONLY  // for the vendored file, which is a single object

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define CLSHIM_THREAD_SANITIZER
#endif
#elif defined(__SANITIZE_THREAD__)
#define CLSHIM_THREAD_SANITIZER
#endif

#if defined(__GNUC__) && defined(__x86_64__) && !defined(CLSHIM_THREAD_SANITIZER)
// On x86 every aligned load is an acquire load, but only a plain one is folded into the jump.
#define CLSHIM_SLOT(name) clshim_impl::core::symbols().name
#else
#define CLSHIM_SLOT(name) clshim_impl::core::slots.name.load(std::memory_order_acquire)
#endif

#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters)         \
  extern "C" result CL_API_CALL name(CLSHIM_EACH_##arity(CLSHIM_PARAMETER, name)) { \
    return CLSHIM_SLOT(name)(CLSHIM_EACH_##arity(CLSHIM_ARGUMENT, name));           \
  }
CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW

void* clshimDefinition(clshim_impl::Fn id) {
  switch (id) {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) \
  case clshim_impl::Fn::name:                                               \
    return reinterpret_cast<void*>(&name);
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
  }
  return nullptr;
}

#endif
