// Whether OpenCL is available, in one word and in one sentence.
#pragma once

#include "app/findings/finding.hpp"
#include "core/status.hpp"

namespace clshim_impl {

struct Conclusion {
  clshim_status status;
  std::string summary;
};

Conclusion conclude(Origin origin, std::size_t platforms, std::size_t usable_devices,
                    const std::vector<Finding>& findings);

}  // namespace clshim_impl
