// Which platform and devices are behind a handle, whoever made it. There is no table of handles to go stale.
#pragma once

#include "core/handle.hpp"
#include "core/platform.hpp"

namespace clshim_impl::core {

// A null `id` stands for the default platform.
Platform* find_platform(cl_platform_id id);

// These return null for a handle that is null or belongs to no platform.
Platform* find_owner(Handle handle);
// `device` narrows down a context or a program that has several.
const Driver* find_driver(Fn function, Handle handle, cl_device_id device = nullptr);

}  // namespace clshim_impl::core
