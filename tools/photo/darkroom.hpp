// Developing as a step of a libvips pipeline, and choosing the engine for each picture.
#pragma once

#include <future>
#include <optional>
#include <vips/vips8>

#include "photo/opencl_engine.hpp"
#include "photo/warnings.hpp"

namespace photo {

struct Equipment {
  std::string device = "gpu,accelerator";  // a selector, or "none", which never loads OpenCL
  bool waits_for_device = false;           // otherwise pictures go to the CPU until the device is ready
  bool requires_device = false;
  int tile = 256;
  std::size_t threads = 1;         // for each picture on the CPU
  std::size_t later_pictures = 0;  // those that wait while the first are developed
};

// All pictures share it. It starts the device in the background.
class Darkroom {
 public:
  explicit Darkroom(Equipment its_equipment);

  // Starts the device, if the later pictures would repay that when they are like this one.
  void expect(const Recipe& recipe, std::uint64_t pixels);

  // For a picture that begins now. It is null for the CPU.
  OpenClEngine* engine();

  // After this, no picture begins on the device.
  void give_up_device(const clshim::Error& error);

  // Empty unless the device has failed, or there is none.
  std::string why_the_cpu();

  // Waits for a start that has begun, since drivers crash if the program ends meanwhile. Returns its times.
  Timings close();

  const Equipment equipment;

 private:
  void start_device();

  std::mutex mutex_;
  std::string why_the_cpu_;
  Timings start_timings_;
  std::optional<OpenClEngine> engine_;
  std::shared_future<void> start_;  // it is last, so that its destructor waits before the others run
};

// The step for one picture. It must outlive the image that it gives.
class Development {
 public:
  Development(Darkroom& darkroom, Recipe recipe, Warnings& warnings)
      : darkroom_(darkroom), recipe_(std::move(recipe)), warnings_(warnings) {}

  // Nothing is computed until the result is read, from top to bottom.
  vips::VImage of(const vips::VImage& original);

  static int band_height(const Equipment& equipment, int width);

  std::string device_name;  // empty if any part was done on the CPU
  Timings timings;
  std::exception_ptr failure;  // it cannot pass through libvips

 private:
  static int generate(VipsRegion* results, void* originals, void* image, void* self, gboolean* stop);
  void develop(const Tile& band);
  bool develop_on_device(const Tile& band);

  Darkroom& darkroom_;
  const Recipe recipe_;
  Warnings& warnings_;
  vips::VImage padded_;
  bool has_begun_ = false;
  OpenClEngine* engine_ = nullptr;
  OpenClEngine::Tables tables_;
};

}  // namespace photo
