// Telling later whether files have changed, even if the application's bundle is then mounted somewhere else.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kit/os/files.hpp"

namespace clshim_impl::guard {

// The folder that moves with a program: its own, without a last /bin or /usr/bin. Empty for the system's programs.
std::string bundle_of(const std::string& program);

// All that a file keeps when its bundle is mounted elsewhere.
std::string size_and_time(const os::FileInfo& info);

// A "file" record for each, whether it exists or not.
std::string stamp_files(const std::vector<std::string>& files);

// Whether every file that has a record in `text` is as it was. Those in a bundle that has moved are new files to the
// system, so there only their sizes and times count.
bool are_stamps_current(std::string_view text, const std::string& old_bundle, const std::string& bundle);

// `text` with its paths following the bundle.
std::string rebase(std::string_view text, const std::string& old_bundle, const std::string& bundle);

}  // namespace clshim_impl::guard
