#pragma once

#include "report/words.hpp"

namespace clshim_core::report {

// {0} and {1} in a sentence are the finding's facts. words.cpp fills in the other names in braces.
struct Wording {
  Verdict verdict;
  Weight weight;
  const char* word;
  const char* detail;
  const char* remedy;
};

Wording wording_of(Verdict verdict);

}  // namespace clshim_core::report
