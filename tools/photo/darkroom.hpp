// Developing as a step of a libvips pipeline: on OpenCL while that works, and on the CPU from then on.
#pragma once

#include <optional>
#include <vips/vips8>

#include "photo/opencl_engine.hpp"

namespace photo {

struct Equipment {
  std::string device = "gpu,accelerator";  // a selector, or "none", which never loads OpenCL
  bool requires_device = false;
  int tile = 256;
  std::size_t threads = 1;  // for each picture on the CPU
};

// All pictures share it. They take turns at the device, since threads that wait inside a driver keep their cores busy.
class Darkroom {
 public:
  explicit Darkroom(Equipment its_equipment) : equipment(std::move(its_equipment)) {}

  // OpenCL starts in whichever of these two is called first.
  Timings start_device();
  // Returns the device's name, or nothing if there is none that works. `why_the_cpu` is then settled.
  std::string develop_on_device(const Recipe& recipe, const std::vector<Tile>& tiles, Timings& timings);

  const Equipment equipment;
  std::string why_the_cpu;

 private:
  template <class Work>
  std::string with_engine(Work work);

  std::mutex mutex_;
  Timings start_timings_;
  std::optional<OpenClEngine> engine_;
};

// The step for one picture. It must outlive the image that it gives.
class Development {
 public:
  Development(Darkroom& darkroom, Recipe recipe) : darkroom_(darkroom), recipe_(std::move(recipe)) {}

  // Nothing is computed until the result is read, from top to bottom.
  vips::VImage of(const vips::VImage& original);

  static int band_height(const Equipment& equipment, int width);

  std::string device_name;  // empty if any part was done on the CPU
  Timings timings;
  std::exception_ptr failure;  // it cannot pass through libvips

 private:
  static int generate(VipsRegion* results, void* originals, void* image, void* self, gboolean* stop);
  void develop(const Tile& band);

  Darkroom& darkroom_;
  const Recipe recipe_;
  vips::VImage padded_;
};

}  // namespace photo
