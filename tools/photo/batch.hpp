#pragma once

#include <thread>

#include "photo/pipeline.hpp"

namespace photo {

struct Batch {
  std::vector<std::string> inputs;
  std::string destination;  // a folder that exists, or the one file
  Settings settings;
  Equipment equipment;
  // More than there are cores, which then have work while others wait for the device or the disk.
  std::size_t jobs = std::max(1U, std::thread::hardware_concurrency() * 3 / 2);
  bool prints_timings = false;
};

// Develops several pictures at once, and tells of each in the inputs' order. Returns whether all were written.
bool develop_all(Batch batch);

}  // namespace photo
