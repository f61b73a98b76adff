#pragma once

#include "base/finding.hpp"

namespace clshim_core {

// Where functions may come from: the first library that has a platform, or else all of the drivers.
struct Candidates {
  std::vector<Subject> libraries;
  std::vector<Subject> drivers;
  bool library_was_chosen = false;
};

}  // namespace clshim_core
