#include "photo/recipe.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace photo {
namespace {

double to_linear(double value) { return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4); }

// Two curves that meet in middle grey with the slope `contrast`. Black, middle grey and white stay where they are.
// At black and white the slope is 1 / contrast. A power's would be infinite there, and tear neighbouring levels apart.
double with_contrast(double light, double contrast) {
  constexpr double kGrey = 0.18;
  const auto bent = [&](double part) { return part / (part + contrast * (1 - part)); };
  if (light <= kGrey) return kGrey * bent(light / kGrey);
  return 1 - (1 - kGrey) * bent(std::max(0.0, 1 - light) / (1 - kGrey));
}

}  // namespace

float to_srgb(float light) {
  return light <= 0.0031308F ? light * 12.92F : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
}

Recipe::Recipe(const Adjustments& wish, const Rgb& luminances, std::size_t its_bands, std::size_t sample_bytes)
    : bands(its_bands),
      pixel_bytes(bands * sample_bytes),
      top(sample_bytes == 2 ? 65535 : 255),
      saturation(wish.saturation),
      amount(wish.sharpen),
      margin(amount > 0 ? static_cast<std::size_t>(std::ceil(3 * wish.radius)) : 0) {
  for (int level = 0; level <= static_cast<int>(top); ++level) {
    const double light = to_linear(level / static_cast<double>(top)) * std::exp2(wish.exposure);
    tones.emplace_back();
    for (std::size_t c = 0; c < 3; ++c) {
      const auto toned = static_cast<float>(with_contrast(light * wish.white_balance[c], wish.contrast));
      tones.back()[c] = {to_srgb(toned), luminances[c] * toned};
    }
  }
  for (std::size_t i = 0; i <= 2 * margin; ++i) {
    const float distance = (static_cast<float>(i) - static_cast<float>(margin)) / wish.radius;
    weights.push_back(std::exp(-0.5F * distance * distance));
  }
  const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight /= total;
}

}  // namespace photo
