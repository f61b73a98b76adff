// Telling a trial that the machine let down from one that the driver failed. Trials run side by side and take two
// processes each, so they can run out of threads or memory where the program alone would not.
#pragma once

#include "app/guard/protocol.hpp"
#include "app/os/processes.hpp"

namespace clshim_impl::guard {

// Whether the failed trial's own words, or the way in which the host is run, show that the machine let it down.
bool has_excuse(const os::Child& child, const Transcript& transcript);

// In a helper: whether there is room for the threads of so many trials, with their stacks. The threads never end.
bool can_start_threads_for(std::size_t trials);

}  // namespace clshim_impl::guard
