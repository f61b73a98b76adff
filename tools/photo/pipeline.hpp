// The way of one picture, from its file to its result.
#pragma once

#include "photo/darkroom.hpp"
#include "photo/picture.hpp"

namespace photo {

struct Settings {
  Adjustments adjustments;
  int jpeg_quality = 92;
  bool may_replace = false;
};

struct Outcome {
  std::string error;  // with the name of the file that is at fault; empty after success
  Warnings warnings = {};
  int width = 0;
  int height = 0;
  std::string device_name = {};  // empty for the CPU
  Timings timings = {};
};

// Call it once, before any picture.
void start_libraries();

Outcome develop_file(const std::string& input, const std::string& output, const Settings& settings, Darkroom& darkroom);

}  // namespace photo
