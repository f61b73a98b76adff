// Which driver a GPU needs, as advice.
#pragma once

#include "app/diagnosis/machine.hpp"

namespace clshim_impl::diagnosis {

std::string advice_to_install(const os::Gpu& gpu, const Machine& machine);

}  // namespace clshim_impl::diagnosis
