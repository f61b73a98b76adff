#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

namespace photo {

// Milliseconds for each stage, in the order of first use.
struct Timings {
  void add(const std::string& stage, double milliseconds) {
    auto known = std::find_if(stages.begin(), stages.end(), [&](const auto& entry) { return entry.first == stage; });
    if (known == stages.end()) known = stages.insert(known, {stage, 0.0});
    known->second += milliseconds;
  }

  template <class Work>
  void time(const std::string& stage, Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    add(stage, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }

  std::vector<std::pair<std::string, double>> stages;
};

}  // namespace photo
