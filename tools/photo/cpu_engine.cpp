#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>

#include "photo/engine.hpp"

namespace photo {
namespace {

using Pixel = std::array<float, 4>;

// One thread's memory for a tile.
template <class Sample>
class Bench {
 public:
  explicit Bench(const Band& band) : picture_(band.picture), recipe_(band.recipe) {}

  void develop(const Tile& tile, Timings& timings) {
    const std::size_t margin = recipe_.margin;
    const std::size_t padded_width = tile.width + 2 * margin;
    const std::size_t padded_height = tile.height + 2 * margin;
    graded_.resize(padded_width * padded_height);
    samples_.resize(4 * graded_.size());
    blurred_.resize(tile.width * padded_height);
    timings.time("copy tiles",
                 [&] { copy_with_margins(picture_, tile, margin, reinterpret_cast<unsigned char*>(samples_.data())); });
    timings.time("grade", [&] {
      for (std::size_t i = 0; i < graded_.size(); ++i) graded_[i] = grade(&samples_[4 * i]);
    });
    timings.time("blur", [&] {
      for (std::size_t y = 0; y < padded_height; ++y) {
        for (std::size_t x = 0; x < tile.width; ++x)
          blurred_[y * tile.width + x] = blur<true>(&graded_[y * padded_width + x], 1);
      }
    });
    timings.time("sharpen", [&] {
      for (std::size_t y = 0; y < tile.height; ++y) {
        auto* const row = reinterpret_cast<Sample*>(picture_.developed(tile.x, tile.y + y));
        for (std::size_t x = 0; x < tile.width; ++x) {
          sharpen(graded_[(y + margin) * padded_width + x + margin],
                  blur<false>(&blurred_[y * tile.width + x], tile.width), row + 4 * x);
        }
      }
    });
  }

 private:
  Pixel grade(const Sample* samples) const {
    Pixel pixel;
    for (std::size_t c = 0; c < 4; ++c) pixel[c] = recipe_.tones[samples[c]][c];
    const auto& shares = recipe_.shares;
    const float grey = to_srgb(shares[samples[0]][0] + shares[samples[1]][1] + shares[samples[2]][2]);
    for (std::size_t c = 0; c < 3; ++c)
      pixel[c] = std::clamp(grey + recipe_.saturation * (pixel[c] - grey), 0.0F, 1.0F);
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

  void sharpen(const Pixel& pixel, const Pixel& blurred, Sample* to) const {
    for (std::size_t c = 0; c < 3; ++c) {
      const float detail = pixel[3] > 0 ? recipe_.amount * (pixel[c] - blurred[c] / blurred[3]) : 0;
      const float room = 0.5F * std::abs((detail > 0 ? 1.0F : 0.0F) - pixel[c]) + 1e-9F;
      to[c] = static_cast<Sample>(std::lrint(recipe_.top * (pixel[c] + detail * room / (room + std::abs(detail)))));
    }
    to[3] = static_cast<Sample>(std::lrint(recipe_.top * pixel[3]));
  }

  const Picture& picture_;
  const Recipe& recipe_;
  std::vector<Sample> samples_;
  std::vector<Pixel> graded_;
  std::vector<Pixel> blurred_;
};

template <class Sample>
void develop_tiles(const Band& band, std::size_t threads, Timings& timings) {
  const std::vector<Tile> tiles = band.whole.split(band.tile_size, band.tile_size);
  std::atomic<std::size_t> next{0};
  const auto take_tiles = [&] {
    Timings own;
    Bench<Sample> bench(band);
    for (std::size_t i = next++; i < tiles.size(); i = next++) bench.develop(tiles[i], own);
    return own;
  };
  std::vector<std::future<Timings>> workers(std::min(threads, tiles.size()));
  for (std::size_t i = 0; i < workers.size(); ++i)
    workers[i] = std::async(i == 0 ? std::launch::deferred : std::launch::async, take_tiles);
  for (std::future<Timings>& worker : workers) {
    for (const auto& [stage, milliseconds] : worker.get().stages) timings.add(stage, milliseconds);
  }
}

}  // namespace

void develop_on_cpu(const Band& band, std::size_t threads, Timings& timings) {
  (band.picture.is_16_bit ? develop_tiles<std::uint16_t> : develop_tiles<std::uint8_t>)(band, threads, timings);
}

}  // namespace photo
