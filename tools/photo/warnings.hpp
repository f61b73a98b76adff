// What the libraries warn of, kept with the picture that it is about.
#pragma once

#include <set>
#include <string>

namespace photo {

using Warnings = std::set<std::string>;

// Call it once. A warning that comes on a thread without a collector is printed at once.
void take_over_warnings();

// While it lives, the warnings that come on this thread are added to `warnings`.
class WarningCollector {
 public:
  explicit WarningCollector(Warnings& warnings);
  ~WarningCollector();
  WarningCollector(const WarningCollector&) = delete;
  WarningCollector& operator=(const WarningCollector&) = delete;

 private:
  Warnings* earlier_;
};

}  // namespace photo
