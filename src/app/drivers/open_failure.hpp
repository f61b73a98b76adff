#pragma once

#include "app/findings/finding.hpp"
#include "app/os/libraries.hpp"

namespace clshim_impl::drivers {

// Why the subject's library did not open, from the system's message and a look at the file.
// `files_for` gives the files that a name could open.
Finding explain_failure(Subject subject, const std::string& error, decltype(&os::library_files) files_for,
                        os::Family family = os::kFamily);

}  // namespace clshim_impl::drivers
