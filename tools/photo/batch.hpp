#pragma once

#include <thread>

#include "photo/darkroom.hpp"

namespace photo {

struct Batch {
  std::vector<std::string> inputs;
  std::string destination;  // a folder that exists, or the one file
  Adjustments adjustments;
  Equipment equipment;
  int jpeg_quality = 92;
  bool keeps_existing = false;
  // More than there are cores, which then have work while others wait for the device or the disk.
  std::size_t jobs = std::max(1U, std::thread::hardware_concurrency() * 3 / 2);
};

// Develops several pictures at once, and tells of each in the inputs' order. Returns whether all were written.
bool develop_all(const Batch& batch);

}  // namespace photo
