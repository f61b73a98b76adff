#pragma once

#include "app/findings/observer.hpp"

namespace clshim_impl {

// Logs each step and each finding.
Observer& finding_log();

}  // namespace clshim_impl
