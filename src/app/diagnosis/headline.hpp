#pragma once

#include "app/diagnosis/gpu_links.hpp"

namespace clshim_impl::diagnosis {

// The status, with a summary that names the cause that matters most.
Conclusion headline(const Report& report, const std::vector<Explained>& findings, const std::vector<GpuState>& gpus);

}  // namespace clshim_impl::diagnosis
