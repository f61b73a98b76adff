#pragma once

#include <thread>

#include "photo/pipeline.hpp"

namespace photo {

struct Batch {
  std::vector<std::string> inputs;
  std::string destination;  // a folder that exists, or the one file
  Settings settings;
  Equipment equipment;
  std::size_t jobs = std::max(1U, std::thread::hardware_concurrency());
  bool prints_timings = false;
};

// Develops several pictures at once, and tells of each in the inputs' order. Returns whether all were written.
bool develop_all(Batch batch);

}  // namespace photo
