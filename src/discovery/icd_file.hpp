#pragma once

#include <string>
#include <string_view>

namespace clshim::discovery {

inline constexpr std::size_t kMaxIcdFileBytes = std::size_t{64} * 1024;

struct IcdFile {
  enum class Fault { none, empty, binary };
  Fault fault = Fault::none;
  std::string library;
  std::string oddity;  // what a system loader would trip over, if anything
};

// The library is the first line that is neither blank nor a comment, in whichever way an editor saved it.
IcdFile parse_icd_file(std::string_view bytes);

}  // namespace clshim::discovery
