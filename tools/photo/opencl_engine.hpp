// The part to read for embedding clshim. Everything here throws clshim::Error when the device fails.
#pragma once

#include <clshim/kit.hpp>

#include "photo/recipe.hpp"
#include "photo/timings.hpp"

namespace photo {

// What all pictures share.
struct Gpu {
  Gpu(const std::string& selector, Timings& timings);

  using Buffer = clshim::Buffer;
  clshim::Device device;
  clshim::Context context;
  clshim::Queue queue;  // only one: PoCL 3.1 aborts if a kernel runs with two sizes at once
  clshim::TypedKernel<Buffer, Buffer, cl_int, cl_int, float, Buffer, float> grade;
  clshim::TypedKernel<Buffer, Buffer, cl_int, Buffer, cl_int> blur;
  clshim::TypedKernel<Buffer, Buffer, Buffer, cl_int, cl_int, float, Buffer, cl_int, float> sharpen;
  std::size_t group_size = 64;
};

// One picture's buffers.
class OpenClEngine {
 public:
  OpenClEngine(const Gpu& gpu, const Recipe& recipe, const Tile& largest);

  void develop(const Tile& tile, Timings& timings) const;

 private:
  const Gpu& gpu_;
  const Recipe& recipe_;
  clshim::Buffer tones_, weights_;
  clshim::Buffer levels_, graded_, blurred_;
};

}  // namespace photo
