#include "photo/darkroom.hpp"

#include <future>

namespace photo {
namespace {

using vips::VImage;

std::vector<Tile> split(const Tile& band, std::size_t width, std::size_t pixel_bytes) {
  std::vector<Tile> tiles;
  for (std::size_t x = 0; x < band.width; x += width) {
    Tile& tile = tiles.emplace_back(band);
    tile.originals += x * pixel_bytes;
    tile.results += x * pixel_bytes;
    tile.width = std::min(width, band.width - x);
  }
  return tiles;
}

}  // namespace

template <class Work>
std::string Darkroom::with_engine(Work work) {
  const std::lock_guard lock(mutex_);
  if (equipment.device == "none" || !why_the_cpu.empty()) return {};
  try {
    work(engine_ ? *engine_ : engine_.emplace(equipment.device, start_timings_));
    return engine_->name();
  } catch (const clshim::Error& error) {
    const std::string why = error.what() + (error.build_log().empty() ? "" : ": " + error.build_log());
    // With no device, the sentence explains more than the error code after it.
    why_the_cpu = clshim_get_status() == CLSHIM_STATUS_READY ? why.substr(0, why.find(": CL_DEVICE_NOT_FOUND"))
                                                             : clshim_status_text();
    return {};
  }
}

Timings Darkroom::start_device() {
  with_engine([](const OpenClEngine& /*started*/) {});
  return start_timings_;
}

std::string Darkroom::develop_on_device(const Recipe& recipe, const std::vector<Tile>& tiles, Timings& timings) {
  return with_engine([&](OpenClEngine& engine) {
    for (const Tile& tile : tiles) engine.develop(recipe, tile, timings);
  });
}

int Development::band_height(const Equipment& equipment, int width) {
  constexpr int kMostPixels = 4'000'000;  // their floats fit into a buffer on any device
  return std::clamp(kMostPixels / width, 16, equipment.tile);
}

VImage Development::of(const VImage& original) {
  const auto margin = static_cast<int>(recipe_.margin);
  padded_ = original.embed(margin, margin, original.width() + 2 * margin, original.height() + 2 * margin,
                           VImage::option()->set("extend", VIPS_EXTEND_COPY));
  const VImage result(vips_image_new());
  if (vips_image_pipelinev(result.get_image(), VIPS_DEMAND_STYLE_ANY, original.get_image(), nullptr) != 0 ||
      vips_image_generate(result.get_image(), vips_start_one, generate, vips_stop_one, padded_.get_image(), this) !=
          0) {
    throw vips::VError();
  }
  // It turns the encoder's requests for a few rows into requests for bands, which are worth a trip to the device.
  return result.sequential(VImage::option()->set("tile_height", band_height(darkroom_.equipment, original.width())));
}

int Development::generate(VipsRegion* results, void* originals, void* /*image*/, void* self, gboolean* /*stop*/) {
  auto& step = *static_cast<Development*>(self);
  auto* const from = static_cast<VipsRegion*>(originals);
  const VipsRect& band = results->valid;
  const auto margins = static_cast<int>(2 * step.recipe_.margin);
  const VipsRect needed = {band.left, band.top, band.width + margins, band.height + margins};
  try {
    int status = 0;
    step.timings.time("decode", [&] { status = vips_region_prepare(from, &needed); });
    if (status != 0) return status;
    step.timings.time("develop", [&] {
      step.develop({VIPS_REGION_ADDR(from, band.left, band.top), static_cast<std::size_t>(VIPS_REGION_LSKIP(from)),
                    VIPS_REGION_ADDR(results, band.left, band.top),
                    static_cast<std::size_t>(VIPS_REGION_LSKIP(results)), static_cast<std::size_t>(band.width),
                    static_cast<std::size_t>(band.height)});
    });
    return 0;
  } catch (...) {
    step.failure = std::current_exception();
    return -1;
  }
}

void Development::develop(const Tile& band) {
  const Equipment& equipment = darkroom_.equipment;
  // A device likes more work at once than a processor's cache does.
  const std::size_t device_width = std::min(32 * equipment.tile, 8192);
  device_name = darkroom_.develop_on_device(recipe_, split(band, device_width, recipe_.pixel_bytes), timings);
  if (!device_name.empty()) return;
  if (equipment.requires_device) throw std::runtime_error("there is no working device: " + darkroom_.why_the_cpu);

  const std::vector<Tile> tiles = split(band, equipment.tile, recipe_.pixel_bytes);
  std::atomic<std::size_t> next{0};
  const auto take_tiles = [&] {
    for (std::size_t i = next++; i < tiles.size(); i = next++) develop_on_cpu(recipe_, tiles[i]);
  };
  std::vector<std::future<void>> helpers(std::min(equipment.threads, tiles.size()) - 1);
  for (std::future<void>& helper : helpers) helper = std::async(take_tiles);
  take_tiles();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace photo
