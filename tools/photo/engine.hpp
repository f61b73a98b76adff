// What develops one tile. Both engines compute the same, in linear light:
//
//   tone     c = 0.18 * (linear(c) * gain / 0.18) ^ contrast
//   colour   c = max(0, luminance + saturation * (c - luminance))
//   sharpen  c = c + amount * (c - blur(c)), where the blur is Gaussian and weighted by alpha
#pragma once

#include <array>
#include <chrono>
#include <functional>

#include "photo/picture.hpp"

namespace photo {

struct Recipe {
  std::array<float, 3> gains;  // exposure times white balance
  float contrast;
  float saturation;
  float amount;
  std::vector<float> weights;  // of the blur along one axis

  std::size_t margin() const { return weights.size() / 2; }
};

struct Extent {
  std::size_t width;
  std::size_t height;
};

// Milliseconds for each stage, in the order of first use.
class Timings {
 public:
  template <class Work>
  void time(const std::string& stage, Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    auto known = stages.begin();
    while (known != stages.end() && known->first != stage) ++known;
    if (known == stages.end()) known = stages.insert(known, {stage, 0.0});
    known->second += std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  std::vector<std::pair<std::string, double>> stages;
};

class Engine {
 public:
  virtual ~Engine() = default;
  virtual std::string name() const = 0;

  // Makes room for tiles of at most `wanted`, without their margins. Returns the size that it can take.
  virtual Extent prepare(const Recipe& recipe, bool is_16_bit, Extent wanted) = 0;

  // Where the caller puts a tile with its margins, tightly packed.
  virtual unsigned char* input() = 0;

  // The developed tile, tightly packed. It lasts until the next call.
  virtual const unsigned char* develop(Extent tile, Timings& timings) = 0;
};

std::unique_ptr<Engine> make_cpu_engine();

// `device` is as clshim::pick_device takes it. This and the engine's functions throw when the device fails.
std::unique_ptr<Engine> make_opencl_engine(const std::string& device, Timings& timings);

// Calls work(y) for every row, on all cores.
void for_each_row(std::size_t rows, const std::function<void(std::size_t)>& work);

}  // namespace photo
