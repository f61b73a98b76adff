#pragma once

#include "photo/engine.hpp"

namespace photo {

struct Adjustments {
  float exposure = 0;  // in stops
  std::array<float, 3> white_balance = {1, 1, 1};
  float contrast = 1.1F;
  float saturation = 1.1F;
  float sharpen = 0.5F;
  float radius = 1;  // the blur's standard deviation, in pixels
};

// Develops pictures in place, tile by tile: on OpenCL while that works, and on the CPU from then on.
class Darkroom {
 public:
  using Notice = std::function<void(const std::string& why_the_cpu)>;

  // A `device` of "none" never loads OpenCL.
  Darkroom(std::string device, std::size_t tile_size, Notice notice)
      : device_(std::move(device)), tile_size_(tile_size), notice_(std::move(notice)) {}

  // `progress` gets the fraction that is done.
  void develop(Picture& picture, const Adjustments& adjustments, Timings& timings,
               const std::function<void(double)>& progress);

  std::string engine_name() const { return engine_->name(); }

 private:
  template <class Work>
  void with_engine(Work work, const std::function<void()>& prepare_cpu);

  std::string device_;
  std::size_t tile_size_;
  Notice notice_;
  std::unique_ptr<Engine> engine_;
  bool is_on_cpu_ = false;
};

}  // namespace photo
