// What a built program depends on.
#pragma once

#include <CL/cl.h>

#include <string>

namespace clshim_impl::cache {

// With those that drivers add from the environment.
std::string all_options(std::string options);

// `includes` stands for the contents of the included files.
std::string key_of(cl_device_id device, const std::string& source, const std::string& options,
                   const std::string& includes);

}  // namespace clshim_impl::cache
