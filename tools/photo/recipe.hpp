// What both engines compute, on pixels that have the sRGB curve:
//
//   grade    c = tone[level]; then c = grey + saturation * (c - grey), where grey has the pixel's luminance
//   blur     a Gaussian, weighted by alpha
//   sharpen  d = amount * (c - blur(c)); c moves by d, but never more than halfway to black or white
#pragma once

#include <array>
#include <vector>

namespace photo {

using Rgb = std::array<float, 3>;

struct Adjustments {
  float exposure = 0;  // in stops
  Rgb white_balance = {1, 1, 1};
  float contrast = 1.1F;
  float saturation = 1.1F;
  float sharpen = 0.5F;
  float radius = 1;  // the blur's standard deviation, in pixels
};

float to_srgb(float light);

// A level after exposure and contrast.
struct Tone {
  float value;  // with the sRGB curve
  float light;  // its share of the pixel's luminance
};

struct Recipe {
  Recipe(const Adjustments& wish, const Rgb& luminances, std::size_t its_bands, std::size_t sample_bytes);

  std::size_t bands;  // 3, or 4 with alpha
  std::size_t pixel_bytes;
  std::vector<std::array<Tone, 3>> tones;  // for each level and colour
  float top;                               // the highest level
  float saturation;
  float amount;
  std::size_t margin;          // the pixels that the blur needs on each side
  std::vector<float> weights;  // of the blur along one axis
};

// The originals include the margins. They stay as they are, so another engine can start the tile again.
struct Tile {
  const unsigned char* originals;
  std::size_t originals_pitch;  // in bytes
  unsigned char* results;
  std::size_t results_pitch;
  std::size_t width;
  std::size_t height;
};

void develop_on_cpu(const Recipe& recipe, const Tile& tile);

}  // namespace photo
