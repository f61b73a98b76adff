#pragma once

#include <clshim/core.h>

namespace clshim_impl {

// The kit calls through the table, so that it brings no cl* definition into a link.
inline const clshim_symbols& opencl() { return *clshim_get_symbols(); }

}  // namespace clshim_impl
