#include <algorithm>
#include <cmath>

#include "photo/engine.hpp"

namespace photo {
namespace {

using Pixel = std::array<float, 4>;

float to_linear(float value) { return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F); }

float to_srgb(float value) {
  return value <= 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

class CpuEngine final : public Engine {
 public:
  std::string name() const override { return "the CPU"; }

  Extent prepare(const Recipe& recipe, bool is_16_bit, Extent wanted) override {
    recipe_ = recipe;
    top_ = is_16_bit ? 65535 : 255;
    // The tone step depends on one sample only, so a table replaces its two powers.
    tones_.resize(static_cast<std::size_t>(top_) + 1);
    for (std::size_t level = 0; level < tones_.size(); ++level) {
      for (std::size_t c = 0; c < 3; ++c) {
        tones_[level][c] =
            0.18F * std::pow(to_linear(static_cast<float>(level) / top_) * recipe.gains[c] / 0.18F, recipe.contrast);
      }
    }
    const std::size_t pixels = (wanted.width + 2 * recipe.margin()) * (wanted.height + 2 * recipe.margin());
    input_.resize(pixels * (is_16_bit ? 4 : 2));
    output_.resize(input_.size());
    graded_.resize(pixels);
    blurred_.resize(pixels);
    return wanted;
  }

  unsigned char* input() override { return reinterpret_cast<unsigned char*>(input_.data()); }

  const unsigned char* develop(Extent tile, Timings& timings) override {
    auto* const output = reinterpret_cast<unsigned char*>(output_.data());
    top_ > 255 ? develop(input_.data(), output_.data(), tile, timings) : develop(input(), output, tile, timings);
    return output;
  }

 private:
  template <class Sample>
  void develop(const Sample* from, Sample* to, Extent tile, Timings& timings) {
    const std::size_t margin = recipe_.margin();
    const Extent padded = {tile.width + 2 * margin, tile.height + 2 * margin};
    const auto stage = [&](const char* name, Extent extent, auto pixel) {
      timings.time(name, [&] {
        for_each_row(extent.height, [&](std::size_t y) {
          for (std::size_t x = 0; x < extent.width; ++x) pixel(y * padded.width + x, y * tile.width + x);
        });
      });
    };
    stage("grade", padded, [&](std::size_t in, std::size_t /*out*/) { graded_[in] = grade(from + 4 * in); });
    stage("blur", {tile.width, padded.height},
          [&](std::size_t in, std::size_t out) { blurred_[out] = blur<true>(&graded_[in], 1); });
    stage("sharpen", tile, [&](std::size_t in, std::size_t out) {
      sharpen(graded_[in + margin * padded.width + margin], blur<false>(&blurred_[out], tile.width), to + 4 * out);
    });
  }

  template <class Sample>
  Pixel grade(const Sample* samples) const {
    Pixel pixel = {tones_[samples[0]][0], tones_[samples[1]][1], tones_[samples[2]][2],
                   static_cast<float>(samples[3]) / top_};
    const float luminance = 0.2126F * pixel[0] + 0.7152F * pixel[1] + 0.0722F * pixel[2];
    for (std::size_t c = 0; c < 3; ++c) {
      pixel[c] = std::max(0.0F, luminance + recipe_.saturation * (pixel[c] - luminance));
    }
    return pixel;
  }

  template <bool WeighsByAlpha>
  Pixel blur(const Pixel* pixel, std::size_t step) const {
    Pixel sum{};
    for (std::size_t i = 0; i < recipe_.weights.size(); ++i) {
      const Pixel& next = pixel[i * step];
      const float alpha = WeighsByAlpha ? next[3] : 1;
      const Pixel weighed = {next[0] * alpha, next[1] * alpha, next[2] * alpha, next[3]};
      for (std::size_t c = 0; c < 4; ++c) sum[c] += recipe_.weights[i] * weighed[c];
    }
    return sum;
  }

  template <class Sample>
  void sharpen(const Pixel& pixel, const Pixel& blurred, Sample* to) const {
    for (std::size_t c = 0; c < 3; ++c) {
      const float detail = pixel[3] > 0 ? pixel[c] - blurred[c] / blurred[3] : 0;
      to[c] =
          static_cast<Sample>(std::lrint(top_ * to_srgb(std::clamp(pixel[c] + recipe_.amount * detail, 0.0F, 1.0F))));
    }
    to[3] = static_cast<Sample>(std::lrint(top_ * pixel[3]));
  }

  Recipe recipe_{};
  float top_ = 0;
  std::vector<std::array<float, 3>> tones_;
  std::vector<std::uint16_t> input_;
  std::vector<std::uint16_t> output_;
  std::vector<Pixel> graded_;
  std::vector<Pixel> blurred_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine() { return std::make_unique<CpuEngine>(); }

}  // namespace photo
