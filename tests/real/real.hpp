// Real drivers for a test. One that is missing fails the test.
#pragma once

#include "support/sandbox.hpp"

namespace test {

inline constexpr char kPocl[] = "Portable Computing Language";

struct RealDriver {
  const char* name;
  const char* library;
};
inline constexpr RealDriver kPoclDriver = {"pocl", "libpocl.so.2"};
inline constexpr RealDriver kRusticl = {"rusticl", "libRusticlOpenCL.so.1"};
inline constexpr RealDriver kClover = {"clover", "libMesaOpenCL.so.1"};
inline constexpr RealDriver kOclgrind = {"oclgrind", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"};

inline std::ostream& operator<<(std::ostream& out, const RealDriver& driver) { return out << driver.name; }

// Mesa's drivers are given the processor as their device.
inline void register_real(const RealDriver& driver) {
  write_file(std::string("vendors/") + driver.name + ".icd", std::string(driver.library) + '\n');
  if (std::string_view(driver.name) == kRusticl.name) set_variable("RUSTICL_ENABLE", "llvmpipe");
  if (std::string_view(driver.name) == kClover.name) set_variable("LP_CL", "1");
}

inline void register_pocl() { register_real(kPoclDriver); }

// `usual`, unless TEST_DRIVER names another driver's library, such as a GPU's.
inline void register_driver_under_test(const RealDriver& usual = kPoclDriver) {
  const std::string chosen = clshim_impl::os::variable("TEST_DRIVER");
  register_real(chosen.empty() ? usual : RealDriver{"chosen", chosen.c_str()});
}

}  // namespace test
