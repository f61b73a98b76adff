#pragma once

#include "support/sandbox.hpp"

namespace test {

// The guard over the test's own registrations.
class Guard : public testing::Test {
 protected:
  void SetUp() override {
    set_variable("CLSHIM_GUARD", "1");
    set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
    // Wine's loader knows nothing of registrations.
    if (kIsWindows) set_variable("CLSHIM_DRIVERS", "registered");
  }
};

}  // namespace test
