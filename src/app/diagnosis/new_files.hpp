// Names for the files that remedies make. A command that follows one must never replace anything.
#pragma once

#include "app/findings/finding.hpp"

namespace clshim_impl::diagnosis {

// `start` and `suffix`, with a number between them if that file exists or is among `taken`.
std::string free_file_name(const std::string& start, const std::string& suffix,
                           const std::vector<std::string>& taken = {});

// Adds the fact "new_file" to each finding whose remedy makes one. No two get the same.
void name_new_files(std::vector<Finding>& findings);

}  // namespace clshim_impl::diagnosis
