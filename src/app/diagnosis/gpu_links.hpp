// For each GPU: which OpenCL device it is, or which link between the two is broken.
#pragma once

#include "app/diagnosis/explanation.hpp"

namespace clshim_impl::diagnosis {

struct GpuState {
  os::Gpu gpu;
  std::vector<std::string> device_ids;
  Link broken = Link::none;
  std::string detail = {};  // follows the GPU's title
  std::string remedy = {};
  bool has_finding = false;  // whether the detail tells of one of the findings
};

std::vector<GpuState> trace_gpus(const Machine& machine, const std::vector<Explained>& findings);

// For the public API. It is empty for `none`.
const char* word_for(Link link);

}  // namespace clshim_impl::diagnosis
