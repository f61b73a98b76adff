// Where the dynamic linker looks for a bare name.
#pragma once

#include <string>
#include <vector>

namespace clshim_impl::os {

// For our own calls of dlopen: run paths, the library path and the system's folders, in their order.
std::vector<std::string> own_folders();

// Those that also serve the libraries that a driver needs.
std::vector<std::string> library_path();

// Those of them that another program can use.
std::vector<std::string> common_folders();

// How many of the folders come before the cache and the system's own.
std::size_t count_chosen(const std::vector<std::string>& folders);

// Appends the files that `name` could open. The variants are those for particular processors.
void add_files(const std::string& name, bool with_variants, std::vector<std::string>& files);

}  // namespace clshim_impl::os
