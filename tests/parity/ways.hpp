// The ways in which one program reaches OpenCL.
#pragma once

#include "real/real.hpp"

namespace test {

struct Program {
  const char* with_library;
  const char* with_clshim;
  const char* with_core;
};

enum class Way { ocl_icd, linked, drop_in, core };
inline const std::vector<Way> kWaysOfLibclshim = {Way::linked, Way::drop_in};
inline const std::vector<Way> kWaysOfClshim = {Way::linked, Way::drop_in, Way::core};

inline const char* name_of(Way way) { return way == Way::linked ? "linked" : way == Way::core ? "core" : "drop-in"; }

inline Ran run(const Program& program, Way way, const std::string& argument) {
  const std::string folder = std::filesystem::path(TEST_DROP_IN).parent_path();
  set_variable("LD_LIBRARY_PATH", way == Way::drop_in ? folder : "");
  const char* const file = way == Way::linked ? program.with_clshim
                           : way == Way::core ? program.with_core
                                              : program.with_library;
  return run({file, argument});
}

}  // namespace test
