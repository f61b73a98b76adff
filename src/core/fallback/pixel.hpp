#pragma once

#include <CL/cl.h>

#include <cstddef>

namespace clshim_impl::core {

struct Pixel {
  unsigned char bytes[16] = {};
  std::size_t size = 0;
};

// What a kernel's write_image would store in `format` for `colour`, which is four floats or four integers as the format
// requires. Empty for a format that is not known, or that does not have `size` bytes.
Pixel pack_pixel(const cl_image_format& format, const void* colour, std::size_t size);

}  // namespace clshim_impl::core
