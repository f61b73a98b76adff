#pragma once

#include <clshim/clshim.h>

#include <string>

namespace clshim_impl::diagnosis {

// For people to read. `flags` are those of clshim_report_text.
std::string as_text(const clshim_report& report, cl_bitfield flags);

}  // namespace clshim_impl::diagnosis
