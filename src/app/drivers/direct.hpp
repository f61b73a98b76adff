// Drivers opened directly, as cl_khr_icd describes. Whatever ocl-icd or the Khronos loader accepts is accepted.
#pragma once

#include "app/findings/observer.hpp"
#include "core/library.hpp"

namespace clshim_impl::drivers {

struct DirectPlatform {
  core::FoundPlatform found;
  Subject subject;
};

std::vector<DirectPlatform> open_directly(const std::vector<Subject>& drivers, Observer& observer);

// Replaces whatever `source` held.
void use_directly(const std::vector<DirectPlatform>& platforms, core::Source& source);

}  // namespace clshim_impl::drivers
