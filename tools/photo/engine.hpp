// What develops pixels. Both engines compute the same:
//
//   grade    c = tone[level]; then c = grey + saturation * (c - grey), where grey has the pixel's luminance
//   blur     a Gaussian, weighted by alpha
//   sharpen  d = amount * (c - blur(c)); c moves by d, but never more than halfway to black or white
#pragma once

#include <array>
#include <chrono>

#include "photo/picture.hpp"

namespace photo {

struct Adjustments {
  float exposure = 0;  // in stops
  std::array<float, 3> white_balance = {1, 1, 1};
  float contrast = 1.1F;
  float saturation = 1.1F;
  float sharpen = 0.5F;
  float radius = 1;  // the blur's standard deviation, in pixels

  // The pixels that the blur needs on each side.
  std::size_t margin() const;
};

float to_srgb(float light);

struct Recipe {
  Recipe(const Adjustments& wish, const Picture& picture);

  // For each level, after exposure and contrast: the sRGB values and alpha, and each colour's share of the luminance.
  std::vector<std::array<float, 4>> tones;
  std::vector<std::array<float, 4>> shares;
  float top;  // the highest level
  float saturation;
  float amount;
  std::size_t margin;
  std::vector<float> weights;  // of the blur along one axis
};

struct Tile {
  std::size_t x;
  std::size_t y;
  std::size_t width;
  std::size_t height;

  std::vector<Tile> split(std::size_t most_width, std::size_t most_height) const;
};

// The original pixels of `tile` and its margins. Those beyond the picture repeat its edge.
void copy_with_margins(const Picture& picture, const Tile& tile, std::size_t margin, unsigned char* to);

// Milliseconds for each stage, in the order of first use.
struct Timings {
  void add(const std::string& stage, double milliseconds);

  template <class Work>
  void time(const std::string& stage, Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    add(stage, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }

  std::vector<std::pair<std::string, double>> stages;
};

// A band is as wide as the picture. Its originals stay as they are, so another engine can start it again.
struct Band {
  const Picture& picture;
  const Recipe& recipe;
  Tile whole;
  std::size_t tile_size;
};

void develop_on_cpu(const Band& band, std::size_t threads, Timings& timings);

// It serves several threads at once. Everything throws std::runtime_error when the device fails.
class OpenClEngine {
 public:
  OpenClEngine(const std::string& selector, bool times_commands, Timings& timings);
  ~OpenClEngine();

  const std::string& name() const;
  void develop(const Band& band, Timings& timings);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace photo
