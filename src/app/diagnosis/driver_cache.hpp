// The caches in which drivers keep the kernels that they have built.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clshim_impl::diagnosis {

struct DriverCache {
  std::string folder;
  std::string variable;  // that names the folder, or empty
};

// The cache that holds `path`, if one does.
std::optional<DriverCache> cache_holding(const std::string& path);

// The variables that send every driver to an empty cache, each as NAME=folder.
std::vector<std::string> variables_for_cache_in(const std::string& folder);

}  // namespace clshim_impl::diagnosis
