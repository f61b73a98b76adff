// Watching which files a process asks the system for, as strace does.
#pragma once

#include <string>

#include "core/base/function_ref.hpp"

namespace clshim_impl::os {

struct FileCall {
  enum class Kind { read, write, run_code };

  std::string path;
  Kind kind = Kind::read;
  int error = 0;  // an errno value, or 0 for success
};

enum class Watch { this_is_watched, has_ended, not_allowed, not_supported };

// Forks. In the child it returns `this_is_watched`. In the parent it passes on the calls of the child, its threads and
// its own children, and returns when the child has ended. With the other two results there is no child.
Watch watch_file_calls(FunctionRef<void(const FileCall& call)> on_call);

}  // namespace clshim_impl::os
