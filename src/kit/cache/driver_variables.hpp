// The variables through which a user steers drivers.
#pragma once

#include <string>
#include <vector>

namespace clshim_impl::cache {

// All that decide which libraries load and what a driver does, as NAME=value and in a fixed order.
std::vector<std::string> driver_environment();

// Those that can change compiled code.
struct DriverVariables {
  std::string all;      // with their names, in a fixed order
  std::string options;  // the values of those that hold build options, which may name folders of includes
};
DriverVariables read_driver_variables();

}  // namespace clshim_impl::cache
