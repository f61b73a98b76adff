#include "photo/darkroom.hpp"

#include <algorithm>
#include <clshim/clshim.hpp>
#include <cmath>
#include <cstring>
#include <numeric>

namespace photo {
namespace {

Recipe recipe_for(const Adjustments& wish, bool is_grey) {
  Recipe recipe{{}, wish.contrast, wish.saturation, wish.sharpen, {}};
  for (std::size_t c = 0; c < 3; ++c) {
    recipe.gains[c] = std::exp2(wish.exposure) * (is_grey ? 1 : wish.white_balance[c]);
  }
  const int margin = wish.sharpen > 0 ? static_cast<int>(std::ceil(3 * wish.radius)) : 0;
  for (int i = -margin; i <= margin; ++i) {
    recipe.weights.push_back(std::exp(-0.5F * static_cast<float>(i * i) / (wish.radius * wish.radius)));
  }
  const float total = std::accumulate(recipe.weights.begin(), recipe.weights.end(), 0.0F);
  for (float& weight : recipe.weights) weight /= total;
  return recipe;
}

struct Tile {
  std::size_t x;
  std::size_t y;
  Extent size;
};

// Tiles are replaced in reading order, but their margins need the original pixels of the tiles above and to the left.
// Those few rows and columns are all that is kept.
class Canvas {
 public:
  Canvas(Picture& picture, std::size_t margin) : picture_(picture), margin_(margin), bytes_(picture.pixel_bytes()) {}

  // Pixels beyond the picture repeat its edge.
  void copy_out(const Tile& tile, unsigned char* to) const {
    const std::size_t padded_width = tile.size.width + 2 * margin_;
    const std::size_t first = tile.x - std::min(tile.x, margin_);
    const std::size_t end = std::min(picture_.width, tile.x + tile.size.width + margin_);
    for_each_row(tile.size.height + 2 * margin_, [&](std::size_t row) {
      const std::size_t y = std::min(std::max(tile.y + row, margin_) - margin_, picture_.height - 1);
      unsigned char* const line = to + row * padded_width * bytes_;
      const std::size_t lead = margin_ - (tile.x - first);
      std::memcpy(line + lead * bytes_, original_row(tile, y) + first * bytes_, (end - first) * bytes_);
      if (y >= tile.y && y < tile.y + tile.size.height && tile.x > 0 && margin_ > 0) {
        std::memcpy(line, &left_[(y - tile.y) * margin_ * bytes_], margin_ * bytes_);
      }
      for (std::size_t x = 0; x < lead; ++x) std::memcpy(line + x * bytes_, line + lead * bytes_, bytes_);
      for (std::size_t x = lead + end - first; x < padded_width; ++x) {
        std::memcpy(line + x * bytes_, line + (x - 1) * bytes_, bytes_);
      }
    });
  }

  void replace(const Tile& tile, const unsigned char* from) {
    const bool ends_band = tile.x + tile.size.width == picture_.width;
    const bool is_last_band = tile.y + tile.size.height == picture_.height;
    if (tile.x == 0 && !is_last_band) {
      next_above_.assign(picture_.at(0, tile.y + tile.size.height - margin_),
                         picture_.at(0, tile.y + tile.size.height));
    }
    left_.resize(tile.size.height * margin_ * bytes_);
    for_each_row(tile.size.height, [&](std::size_t row) {
      unsigned char* const line = picture_.at(tile.x, tile.y + row);
      if (!ends_band) {
        std::copy_n(line + (tile.size.width - margin_) * bytes_, margin_ * bytes_,
                    left_.data() + row * margin_ * bytes_);
      }
      std::memcpy(line, from + row * tile.size.width * bytes_, tile.size.width * bytes_);
    });
    if (ends_band) above_.swap(next_above_);
  }

 private:
  const unsigned char* original_row(const Tile& tile, std::size_t y) const {
    return y < tile.y ? &above_[(y + margin_ - tile.y) * picture_.width * bytes_] : picture_.at(0, y);
  }

  Picture& picture_;
  std::size_t margin_;
  std::size_t bytes_;
  Bytes above_;
  Bytes next_above_;
  Bytes left_;
};

}  // namespace

// A tile is written back only once it is whole, so the CPU can take over at any point.
template <class Work>
void Darkroom::with_engine(Work work, const std::function<void()>& prepare_cpu) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    if (is_on_cpu_) throw;
    const auto* failure = dynamic_cast<const clshim::Error*>(&error);
    const bool has_log = failure != nullptr && !failure->build_log().empty();
    notice_(clshim_get_status() != CLSHIM_STATUS_READY ? clshim_status_text()
                                                       : error.what() + (has_log ? ": " + failure->build_log() : ""));
  }
  engine_ = make_cpu_engine();
  is_on_cpu_ = true;
  prepare_cpu();
  work();
}

void Darkroom::develop(Picture& picture, const Adjustments& adjustments, Timings& timings,
                       const std::function<void(double)>& progress) {
  const Recipe recipe = recipe_for(adjustments, picture.is_grey);
  // A margin must lie within the neighbouring tile.
  const std::size_t side = std::max(tile_size_, recipe.margin());
  const Extent wanted = {std::min(side, picture.width), std::min(side, picture.height)};
  Extent step = wanted;
  if (device_ == "none" && !engine_) {
    engine_ = make_cpu_engine();
    is_on_cpu_ = true;
  }
  with_engine(
      [&] {
        if (!engine_) engine_ = make_opencl_engine(device_, timings);
        timings.time("allocate", [&] { step = engine_->prepare(recipe, picture.is_16_bit, wanted); });
        if (step.width < std::min(wanted.width, recipe.margin()) ||
            step.height < std::min(wanted.height, recipe.margin())) {
          throw std::runtime_error("the device's images are too small for this radius");
        }
      },
      [] {});

  Canvas canvas(picture, recipe.margin());
  for (std::size_t y = 0; y < picture.height; y += step.height) {
    for (std::size_t x = 0; x < picture.width; x += step.width) {
      const Tile tile = {x, y, {std::min(step.width, picture.width - x), std::min(step.height, picture.height - y)}};
      const unsigned char* developed = nullptr;
      with_engine(
          [&] {
            timings.time("copy tiles", [&] { canvas.copy_out(tile, engine_->input()); });
            developed = engine_->develop(tile.size, timings);
          },
          [&] { engine_->prepare(recipe, picture.is_16_bit, step); });
      timings.time("copy tiles", [&] { canvas.replace(tile, developed); });
      progress(static_cast<double>(y * picture.width + (x + tile.size.width) * tile.size.height) /
               static_cast<double>(picture.width * picture.height));
    }
  }
}

}  // namespace photo
