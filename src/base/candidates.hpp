#pragma once

#include <string>
#include <vector>

namespace clshim {

struct Candidate {
  std::string subject;  // what the user knows it by: a name, an .icd file or a registry key
  std::string library;  // what to open
};

// Where functions may come from: the first library that has a platform, or else all of the drivers.
struct Candidates {
  std::vector<Candidate> libraries;
  std::vector<Candidate> drivers;
  bool library_was_chosen = false;
};

}  // namespace clshim
