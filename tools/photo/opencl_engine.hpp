// The part to read for embedding clshim. Everything here throws clshim::Error when the device fails.
#pragma once

#include <clshim/kit.hpp>

#include "photo/recipe.hpp"
#include "photo/timings.hpp"

namespace photo {

// One thread at a time may use it.
class OpenClEngine {
 public:
  OpenClEngine(const std::string& selector, Timings& timings);

  std::string name() const { return device_.info<CL_DEVICE_NAME>(); }
  void develop(const Recipe& recipe, const Tile& tile, Timings& timings);

 private:
  using Buffer = clshim::Buffer;

  template <class Element>
  void make_room(Buffer& buffer, std::size_t count) const;

  clshim::Device device_;
  clshim::Context context_;
  clshim::Queue queue_;
  clshim::TypedKernel<Buffer, Buffer, cl_int, cl_int, float, Buffer, float> grade_;
  clshim::TypedKernel<Buffer, Buffer, cl_int, Buffer, cl_int> blur_;
  clshim::TypedKernel<Buffer, Buffer, Buffer, cl_int, cl_int, float, Buffer, cl_int, float> sharpen_;
  std::size_t group_size_ = 64;
  Buffer tones_, weights_, levels_, graded_, blurred_;
};

}  // namespace photo
