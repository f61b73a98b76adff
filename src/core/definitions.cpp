// The cl* functions. Each is one jump through its slot.
// Nothing else refers to them, so a library that calls only through clshim_get_symbols does not bring this file along.
// The compiler checks every row of the list against the declarations in the Khronos headers.
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include "core/dispatch.hpp"
#include "core/loading.hpp"

#ifndef CLSHIM_TABLE_ONLY  // for the vendored file, which is a single object

#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters)                                        \
  extern "C" result CL_API_CALL name(CLSHIM_EACH_##arity(CLSHIM_PARAMETER, name)) {                                \
    return clshim_impl::core::target_of_slot<clshim_impl::Fn::name>()(CLSHIM_EACH_##arity(CLSHIM_ARGUMENT, name)); \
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
