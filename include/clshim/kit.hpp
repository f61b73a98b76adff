// The optional C++17 layer: owning handles, typed kernels and queries, error codes, device selection and the program
// cache. It wraps what is easy to get wrong. For everything else, call cl* functions on handle.get().
// It needs clshim-kit or clshim.
#pragma once

#include <clshim/kit.h>

#if CL_TARGET_OPENCL_VERSION < 120
#error "The C++ layer needs CL_TARGET_OPENCL_VERSION 120 or later; older drivers still work"
#endif

#include <clshim/cpp/context.hpp>
#include <clshim/cpp/device.hpp>
#include <clshim/cpp/event.hpp>
#include <clshim/cpp/kernel.hpp>
#include <clshim/cpp/memory.hpp>
#include <clshim/cpp/program.hpp>
#include <clshim/cpp/queue.hpp>
#include <clshim/cpp/typed_kernel.hpp>
