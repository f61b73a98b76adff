// What the first trials show of each driver and library.
#pragma once

#include "app/guard/screening.hpp"

namespace clshim_impl::diagnosis {

// A library may find drivers that are registered nowhere, such as OpenCLOn12 on Windows. If it has died in one of
// those, this moves the blame there. Returns the names of all such platforms.
std::vector<std::string> single_out_own_drivers(guard::Screening& screening);

void judge_drivers(const Candidates& candidates, const guard::Screening& screening, std::vector<Finding>& findings);

// These findings go first. `own_drivers` is the result of single_out_own_drivers.
void judge_libraries(const Candidates& candidates, const guard::Screening& screening,
                     const std::vector<std::string>& own_drivers, std::vector<Finding>& findings);

}  // namespace clshim_impl::diagnosis
