#include <array>
#include <cmath>

#include "photo/picture.hpp"

namespace photo {
namespace {

// From the top: colour bars that fade to grey, a grey ramp, grey steps, and stripes that get ever finer.
std::array<double, 3> colour_at(double x, double y, double width) {
  if (y < 0.5) {
    const int bar = 1 + static_cast<int>(x * 6);
    const auto channel = [&](int bit) { return 0.5 + ((bar & bit) != 0 ? 0.35 : -0.35) * (1 - 2 * y); };
    return {channel(1), channel(2), channel(4)};
  }
  const double grey = y < 0.65 ? x : y < 0.8 ? std::floor(x * 12) / 11 : 0.5 + 0.25 * std::sin(x * x * width / 2);
  return {grey, grey, grey};
}

}  // namespace

vips::VImage test_chart(int width, int height) {
  std::vector<unsigned char> levels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (const double value : colour_at(1.0 * x / width, 1.0 * y / height, width)) {
        levels.push_back(static_cast<unsigned char>(std::lround(value * 255)));
      }
    }
  }
  return vips::VImage(
      vips_image_new_from_memory_copy(levels.data(), levels.size(), width, height, 3, VIPS_FORMAT_UCHAR));
}

}  // namespace photo
