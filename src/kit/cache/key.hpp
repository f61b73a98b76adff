// What a built program depends on, apart from the libraries that build it.
#pragma once

#include <CL/cl.h>

#include <string>

#include "core/base/text.hpp"

namespace clshim_impl::cache {

// A digest of `inputs`, and of all that the device and its platform say that could change a build.
std::string key_of(cl_device_id device, TextParts inputs);

}  // namespace clshim_impl::cache
