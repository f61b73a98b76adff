#include "photo/darkroom.hpp"

#include <clshim/clshim.h>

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

Darkroom::Darkroom(Equipment its_equipment) : equipment(std::move(its_equipment)) {
  if (equipment.waits_for_device) start_device();
}

void Darkroom::expect(const Recipe& recipe, std::uint64_t pixels) {
  // Starting and ending a device delays a job by about this much. The other two are a core's times for one pixel.
  constexpr double kSecondsOfStart = 0.3;
  constexpr double kSecondsOfPixel = 6e-9;
  constexpr double kSecondsOfEachWeight = 6e-10;
  const double of_picture = static_cast<double>(pixels) *
                            (kSecondsOfPixel + kSecondsOfEachWeight * static_cast<double>(recipe.weights.size()));
  if (of_picture * static_cast<double>(equipment.later_pictures) >
      kSecondsOfStart * std::thread::hardware_concurrency())
    start_device();
}

void Darkroom::start_device() {
  const std::lock_guard lock(mutex_);
  if (start_.valid() || equipment.device == "none") return;
  start_ = std::async(std::launch::async, [this] {
    try {
      engine_.emplace(equipment.device, start_timings_);
    } catch (const clshim::Error& error) {
      give_up_device(error);
    }
  });
}

OpenClEngine* Darkroom::engine() {
  std::unique_lock lock(mutex_);
  const std::shared_future<void> start = start_;
  lock.unlock();
  if (!start.valid() ||
      (!equipment.waits_for_device && start.wait_for(std::chrono::seconds(0)) != std::future_status::ready))
    return nullptr;
  start.get();
  return engine_ && why_the_cpu().empty() ? &*engine_ : nullptr;
}

void Darkroom::give_up_device(const clshim::Error& error) {
  std::string why = error.what() + (error.build_log().empty() ? "" : ": " + error.build_log());
  // With no device, the sentence explains more than the error code after it.
  why = clshim_get_status() == CLSHIM_STATUS_READY ? why.substr(0, why.find(": CL_DEVICE_NOT_FOUND"))
                                                   : clshim_status_text();
  const std::lock_guard lock(mutex_);
  if (why_the_cpu_.empty()) why_the_cpu_ = why;
}

std::string Darkroom::why_the_cpu() {
  const std::lock_guard lock(mutex_);
  return why_the_cpu_;
}

Timings Darkroom::close() {
  if (!start_.valid()) return {};
  clshim_give_up_trials();  // a driver that hangs in its trial should not hold up the end
  start_.wait();
  return start_timings_;
}

int Development::band_height(const Equipment& equipment, int width) {
  constexpr int kMostPixels = 4'000'000;  // their floats fit into a buffer on any device
  return std::clamp(kMostPixels / width, 16, equipment.tile);
}

VImage Development::of(const VImage& original) {
  darkroom_.expect(recipe_, VIPS_IMAGE_N_PELS(original.get_image()));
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
    const WarningCollector of_decoder(step.warnings_);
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

// The engines differ by up to one level, so a picture stays with the one that it began on, unless that fails.
bool Development::develop_on_device(const Tile& band) try {
  if (!std::exchange(has_begun_, true)) {
    engine_ = darkroom_.engine();
    if (engine_ != nullptr) {
      tables_ = engine_->upload(recipe_);
      device_name = engine_->name();
    }
  }
  if (engine_ == nullptr) return false;
  // A device likes more work at once than a processor's cache does.
  const std::size_t width = std::min(32 * darkroom_.equipment.tile, 8192);
  engine_->develop(recipe_, tables_, split(band, width, recipe_.pixel_bytes), timings);
  return true;
} catch (const clshim::Error& error) {
  darkroom_.give_up_device(error);
  engine_ = nullptr;
  device_name.clear();
  return false;
}

void Development::develop(const Tile& band) {
  const Equipment& equipment = darkroom_.equipment;
  if (develop_on_device(band)) return;
  if (equipment.requires_device) throw std::runtime_error("there is no working device: " + darkroom_.why_the_cpu());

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
