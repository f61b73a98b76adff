// The CPU path. Its loops run over plain rows of floats, so that the compiler turns them into vector instructions.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "photo/recipe.hpp"

namespace photo {
namespace {

// Red, green, blue and perhaps alpha, pixel after pixel.
using Row = std::vector<float>;
constexpr std::size_t kAlpha = 3;
constexpr std::size_t kWithAlpha = 4;

// to_srgb() without a power for each pixel. It errs by less than a twentieth of a level of 255.
constexpr float kLightSteps = 65535;
std::vector<float> srgb_table() {
  std::vector<float> values(static_cast<std::size_t>(kLightSteps) + 1);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = to_srgb((static_cast<float>(i) + 0.5F) / kLightSteps);
  values.front() = 0;
  return values;
}

template <class Sample>
void grade(const Recipe& recipe, const Sample* levels, Row& graded) {
  static const std::vector<float> srgb = srgb_table();
  const float saturation = recipe.saturation;
  const std::size_t bands = recipe.bands;
  for (std::size_t i = 0; i < graded.size(); i += bands) {
    const Tone tones[] = {recipe.tones[levels[i]][0], recipe.tones[levels[i + 1]][1], recipe.tones[levels[i + 2]][2]};
    const float light = tones[0].light + tones[1].light + tones[2].light;
    const float grey = (1 - saturation) * srgb[static_cast<int>(light * kLightSteps)];
    for (std::size_t c = 0; c < kAlpha; ++c) graded[i + c] = grey + saturation * tones[c].value;
    if (bands == kWithAlpha) graded[i + kAlpha] = static_cast<float>(levels[i + kAlpha]) / recipe.top;
  }
  for (float& value : graded) value = std::min(std::max(value, 0.0F), 1.0F);
}

// Blurs along either axis: `line(k)` gives the values that the weight k applies to. The weights are symmetric.
template <class Line>
void blur(const std::vector<float>& weights, Line line, Row& blurred) {
  const std::size_t middle = weights.size() / 2;
  const float* const centre = line(middle);
  const float centre_weight = weights[middle];
  for (std::size_t i = 0; i < blurred.size(); ++i) blurred[i] = centre_weight * centre[i];
  for (std::size_t k = 0; k < middle; ++k) {
    const float* const before = line(k);
    const float* const after = line(2 * middle - k);
    const float weight = weights[k];
    for (std::size_t i = 0; i < blurred.size(); ++i) blurred[i] += weight * (before[i] + after[i]);
  }
}

// So that the colour of a transparent pixel does not reach its neighbours.
Row& weigh_by_alpha(Row& row) {
  for (std::size_t i = 0; i < row.size(); i += kWithAlpha) {
    for (std::size_t c = 0; c < kAlpha; ++c) row[i + c] *= row[i + kAlpha];
  }
  return row;
}

// Undoes the weighing. What must not be sharpened, alpha and transparent pixels, gets its unblurred value.
void unweigh(const float* graded, Row& blurred) {
  for (std::size_t i = 0; i < blurred.size(); i += kWithAlpha) {
    const bool is_visible = graded[i + kAlpha] > 0;
    for (std::size_t c = 0; c < kAlpha; ++c) {
      blurred[i + c] = is_visible ? blurred[i + c] / blurred[i + kAlpha] : graded[i + c];
    }
    blurred[i + kAlpha] = graded[i + kAlpha];
  }
}

template <class Sample>
void sharpen(const Recipe& recipe, const float* graded, const Row& blurred, Sample* levels) {
  // Copies, because the compiler must assume that a store of bytes changes the originals.
  const float amount = recipe.amount;
  const float top = recipe.top;
  const float* const soft = blurred.data();
  const std::size_t count = blurred.size();
  for (std::size_t i = 0; i < count; ++i) {
    const float detail = amount * (graded[i] - soft[i]);
    const float room = 0.5F * (detail > 0 ? 1 - graded[i] : graded[i]) + 1e-9F;
    const float sharp = graded[i] + detail * room / (room + std::abs(detail));
    levels[i] = static_cast<Sample>(top * sharp + 0.5F);  // NOLINT(bugprone-incorrect-roundings): never negative
  }
}

// It keeps only the rows that the blur reaches, which therefore stay in the processor's cache.
template <class Sample>
void develop_rows(const Recipe& recipe, const Tile& tile) {
  const std::size_t margin = recipe.margin;
  const std::size_t reach = recipe.weights.size();
  const bool has_alpha = recipe.bands == kWithAlpha;
  Row blurred(recipe.bands * tile.width);
  Row weighed;
  std::vector<Row> graded(reach, Row(recipe.bands * (tile.width + 2 * margin)));
  std::vector<Row> blurred_across(reach, blurred);
  for (std::size_t y = 0; y < tile.height + 2 * margin; ++y) {
    Row& latest = graded[y % reach];
    grade(recipe, reinterpret_cast<const Sample*>(tile.originals + y * tile.originals_pitch), latest);
    const Row& source = has_alpha ? weigh_by_alpha(weighed = latest) : latest;
    const auto shifted = [&](std::size_t pixels) { return &source[recipe.bands * pixels]; };
    blur(recipe.weights, shifted, blurred_across[y % reach]);
    if (y < 2 * margin) continue;

    const std::size_t row = y - 2 * margin;  // of the results
    const auto below = [&](std::size_t rows) { return blurred_across[(row + rows) % reach].data(); };
    blur(recipe.weights, below, blurred);
    const float* const unblurred = &graded[(row + margin) % reach][recipe.bands * margin];
    if (has_alpha) unweigh(unblurred, blurred);
    sharpen(recipe, unblurred, blurred, reinterpret_cast<Sample*>(tile.results + row * tile.results_pitch));
  }
}

}  // namespace

void develop_on_cpu(const Recipe& recipe, const Tile& tile) {
  (recipe.top > 255 ? develop_rows<std::uint16_t> : develop_rows<std::uint8_t>)(recipe, tile);
}

}  // namespace photo
