// Real drivers for a test. One that is missing fails the test.
#pragma once

#include "support/sandbox.hpp"

namespace test {

inline constexpr char kPocl[] = "Portable Computing Language";

inline void register_real(const std::string& name, const std::string& library) {
  write_file("vendors/" + name + ".icd", library + '\n');
}

inline void register_pocl() { register_real("pocl", "libpocl.so.2"); }

// PoCL, unless TEST_DRIVER names another driver's library, such as a GPU's.
inline void register_driver_under_test() {
  const std::string chosen = clshim_core::os::variable("TEST_DRIVER");
  chosen.empty() ? register_pocl() : register_real("chosen", chosen);
}

}  // namespace test
