// Loads once, on the first call, and publishes the result.
#pragma once

#include <functional>

#include "dispatch/machine.hpp"

namespace clshim::api {

struct Loaded {
  const dispatch::Machine* machine;  // null while loading, and if loading failed
  const clshim_symbols* symbols;
  clshim_status status;
  const char* summary;
  const Report* report;  // null exactly when `machine` is
  unsigned long process;
};

// Never throws. A call from inside loading gets a state in which every function fails.
const Loaded& load() noexcept;

// Applies `change` to the options, unless loading has begun.
bool change_options(const std::function<void(Settings& options)>& change);

// The options under the variables, with the log level applied and faults in the variables reported.
Settings current_settings(std::vector<Finding>& findings);

// In definitions.cpp, which is compiled once for the static library and once for the drop-in.
discovery::Self self();
void publish(const clshim_symbols& symbols);

}  // namespace clshim::api
