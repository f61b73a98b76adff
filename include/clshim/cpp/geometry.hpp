// Sizes and places, each with a type of its own, so that bytes are not taken for pixels.
#pragma once

#include <clshim/cpp/error.hpp>
#include <initializer_list>
#include <vector>

namespace clshim {

// Work-items in up to three dimensions: {640, 480}, or a vector whose length is known only at run time.
class Range {
 public:
  Range() = default;
  Range(std::initializer_list<size_t> sizes) : Range(sizes.begin(), sizes.end()) {}
  Range(const std::vector<size_t>& sizes) : Range(sizes.data(), sizes.data() + sizes.size()) {}

  cl_uint dimensions() const { return dimensions_; }

  // Null without dimensions.
  const size_t* data() const { return dimensions_ > 0 ? sizes_ : nullptr; }

 private:
  Range(const size_t* first, const size_t* end) {
    if (end - first > 3) detail::fail(CL_INVALID_WORK_DIMENSION, "clEnqueueNDRangeKernel");
    while (first != end) sizes_[dimensions_++] = *first++;
  }

  size_t sizes_[3] = {};
  cl_uint dimensions_ = 0;
};

// A part of a buffer.
struct ByteRange {
  explicit ByteRange(size_t first_bytes) : offset(0), size(first_bytes) {}
  explicit ByteRange(size_t its_offset, size_t its_size) : offset(its_offset), size(its_size) {}

  size_t offset;
  size_t size;
};

// A place in an image, in pixels.
struct Origin {
  explicit Origin(size_t x = 0, size_t y = 0, size_t z = 0) : xyz{x, y, z} {}

  size_t xyz[3];
};

struct Extent {
  explicit Extent(size_t width, size_t height = 1, size_t depth = 1) : xyz{width, height, depth} {}

  size_t xyz[3];
};

// A part of an image.
struct Region {
  Region(Extent from_corner) : extent(from_corner) {}
  Region(Origin its_origin, Extent its_extent) : origin(its_origin), extent(its_extent) {}

  Origin origin;
  Extent extent;
};

// The bytes from one row or slice to the next in host memory. 0 means tightly packed.
struct Pitch {
  Pitch() = default;
  explicit Pitch(size_t row_bytes, size_t slice_bytes = 0) : row(row_bytes), slice(slice_bytes) {}

  size_t row = 0;
  size_t slice = 0;
};

// A rectangle or a box in a buffer that holds rows of elements.
class BufferRect {
 public:
  // All of these count elements. `height` is needed only for a buffer with several slices.
  template <class Element>
  static BufferRect of(Region region, size_t width, size_t height = 0) {
    region.origin.xyz[0] *= sizeof(Element);
    region.extent.xyz[0] *= sizeof(Element);
    return {region, Pitch(width * sizeof(Element), height * width * sizeof(Element))};
  }

  Region in_bytes;  // x and the width count bytes, as OpenCL wants
  Pitch pitch;

 private:
  BufferRect(const Region& region, Pitch its_pitch) : in_bytes(region), pitch(its_pitch) {}
};

namespace detail {

// Such as "640 x 480".
inline std::string sizes_text(const size_t* sizes, size_t count, const char* between = " x ") {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += (i > 0 ? between : "") + std::to_string(sizes[i]);
  return text;
}

}  // namespace detail

}  // namespace clshim
