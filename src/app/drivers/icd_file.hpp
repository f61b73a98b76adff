#pragma once

#include <string>
#include <string_view>

#include "app/findings/finding.hpp"

namespace clshim_impl::drivers {

inline constexpr std::size_t kMaxIcdFileBytes = std::size_t{64} * 1024;

struct IcdFile {
  std::string library;  // empty if it names none
  Verdict verdict;      // why it names none, or what a system loader would trip over, or ok
};

// The library is the first line that is neither blank nor a comment, in whichever way an editor saved it.
IcdFile parse_icd_file(std::string_view bytes);

// Also for the .lay file of a layer.
IcdFile read_icd_file(const std::string& path);

}  // namespace clshim_impl::drivers
