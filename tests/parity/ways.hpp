// The three ways in which one program reaches OpenCL.
#pragma once

#include "real/real.hpp"

namespace test {

struct Program {
  const char* with_library;
  const char* with_clshim;
};

enum class Way { ocl_icd, linked, drop_in };
inline constexpr Way kWaysOfClshim[] = {Way::linked, Way::drop_in};

inline const char* name_of(Way way) { return way == Way::linked ? "linked" : "drop-in"; }

inline Ran run(const Program& program, Way way, const std::string& argument) {
  const std::string folder = std::filesystem::path(TEST_DROP_IN).parent_path();
  set_variable("LD_LIBRARY_PATH", way == Way::drop_in ? folder : "");
  return run({way == Way::linked ? program.with_clshim : program.with_library, argument});
}

}  // namespace test
