// The part of a buffer or an image that a call was given, to check it against the host's memory and for errors.
#pragma once

#include <clshim/cpp/geometry.hpp>
#include <clshim/cpp/handle.hpp>

namespace clshim::detail {

inline Kind number_of(const Handle<cl_mem>& memory) {
  const Notes<cl_mem>* const notes = notes_of(memory);
  return notes != nullptr ? notes->number : Kind::unknown;
}

class Part {
 public:
  Part(const Handle<cl_mem>& buffer, ByteRange bytes)
      : shape_(Shape::bytes), memory_(buffer), region_(Origin(bytes.offset), Extent(bytes.size)) {}
  Part(const Handle<cl_mem>& buffer, const BufferRect& rect)
      : shape_(Shape::rectangle), memory_(buffer), region_(rect.in_bytes), row_bytes_(rect.pitch.row) {}
  Part(const Handle<cl_mem>& image, const Region& region) : shape_(Shape::pixels), memory_(image), region_(region) {}
  // As much of a buffer from `offset` on as the other side of a copy needs.
  Part(const Handle<cl_mem>& buffer, size_t offset) : Part(buffer, ByteRange(offset, 0)) { shape_ = Shape::offset; }

  cl_mem memory() const { return memory_.get(); }

  // How much of the host's memory a transfer of this part spans.
  size_t host_bytes(Pitch pitch) const {
    const auto [width, height, depth] = region_.extent.xyz;
    size_t unit = 1;
    if (shape_ == Shape::pixels) clGetImageInfo(memory(), CL_IMAGE_ELEMENT_SIZE, sizeof unit, &unit, nullptr);
    const size_t row = pitch.row != 0 ? pitch.row : width * unit;
    return (depth - 1) * (pitch.slice != 0 ? pitch.slice : height * row) + (height - 1) * row + width * unit;
  }

  Kind number() const { return number_of(memory_); }

  [[noreturn]] void refuse_room(const char* call, size_t room) const {
    throw Error(CL_INVALID_VALUE, call).about(std::to_string(room) + " bytes of host memory for " + text());
  }

  std::string text() const {
    const bool is_flat = region_.origin.xyz[2] == 0 && region_.extent.xyz[2] == 1;
    const size_t dimensions = shape_ == Shape::bytes || shape_ == Shape::offset ? 1 : is_flat ? 2 : 3;
    const std::string extent = sizes_text(region_.extent.xyz, dimensions);
    const std::string origin = sizes_text(region_.origin.xyz, dimensions, ",");
    if (shape_ == Shape::pixels) return extent + " pixels at " + origin + " of " + whole_image(dimensions);
    std::string place = "offset " + origin + " of " + whole_buffer();
    if (shape_ == Shape::offset) return place;
    return extent + " bytes at " + place +
           (shape_ == Shape::rectangle ? ", in rows of " + std::to_string(row_bytes_) : "");
  }

 private:
  enum class Shape { bytes, offset, rectangle, pixels };

  std::string whole_buffer() const {
    size_t size = 0;
    if (clGetMemObjectInfo(memory(), CL_MEM_SIZE, sizeof size, &size, nullptr) != CL_SUCCESS) return "no buffer";
    return "a buffer of " + std::to_string(size) + " bytes";
  }

  std::string whole_image(size_t dimensions) const {
    constexpr cl_image_info kSides[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
    size_t sides[3] = {};
    for (size_t i = 0; i < dimensions; ++i) {
      if (clGetImageInfo(memory(), kSides[i], sizeof(size_t), &sides[i], nullptr) != CL_SUCCESS) return "no image";
    }
    return "an image of " + sizes_text(sides, dimensions);
  }

  Shape shape_;
  const Handle<cl_mem>& memory_;
  Region region_;
  size_t row_bytes_ = 0;
};

// A function's name, and the parts that it is given: one, or a copy's source and target.
struct Call {
  const char* name;
  std::initializer_list<Part> parts;

  void check(cl_int status) const {
    if (status != CL_SUCCESS) fail(status);
  }

  [[noreturn]] void fail(cl_int status) const {
    std::string subject;
    for (const Part& part : parts) subject += (subject.empty() ? "" : ", to ") + part.text();
    throw subject.empty() ? Error(status, name) : Error(status, name).about(subject);
  }
};

}  // namespace clshim::detail
