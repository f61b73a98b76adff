#include <algorithm>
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

Picture test_chart(std::size_t width, std::size_t height) {
  Picture chart;
  chart.set_size(width, height);
  chart.allocate();
  const auto across = static_cast<double>(width);
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      const auto colour =
          colour_at(static_cast<double>(x) / across, static_cast<double>(y) / static_cast<double>(height), across);
      *std::transform(colour.begin(), colour.end(), chart.developed(x, y),
                      [](double value) { return static_cast<unsigned char>(std::lround(value * 255)); }) = 255;
    }
  }
  return chart;
}

}  // namespace photo
