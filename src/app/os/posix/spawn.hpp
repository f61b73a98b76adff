#pragma once

#include <sys/types.h>

#include <string>

namespace clshim_impl::os {

// Starts a helper in a process group of its own, with default signals and no input. Unlike fork, it neither
// copies the host nor runs its fork handlers. Returns an errno value.
int spawn(const std::string& program, char* const* variables, int output, int channel, pid_t& process);

}  // namespace clshim_impl::os
