// A helper is two processes: the worker, which loads drivers, and its supervisor, which never does. So there is always
// a healthy process to report how the worker ended, and to end it when the application dies.
#pragma once

#include <chrono>

namespace clshim_impl::os {

// Returns in the worker, while this process supervises it.
void fork_worker(std::chrono::milliseconds deadline);

}  // namespace clshim_impl::os
