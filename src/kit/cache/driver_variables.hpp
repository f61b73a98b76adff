// The variables through which a user steers a driver's compiler.
#pragma once

#include <string>

namespace clshim_impl::cache {

struct DriverVariables {
  std::string all;      // with their names, in a fixed order
  std::string options;  // the values of those that hold build options, which may name folders of includes
};
DriverVariables read_driver_variables();

}  // namespace clshim_impl::cache
