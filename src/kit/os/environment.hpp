// This process's variables. An unset one is empty.
#pragma once

#include <string>
#include <vector>

#include "core/os/os.hpp"

namespace clshim_impl::os {

// Between the items of a variable such as PATH.
inline constexpr char kListSeparator = kFamily == Family::windows ? ';' : ':';

std::string variable(const char* name);

// For variables that name code to load or files to write.
inline std::string trusted_variable(const char* name) {
  std::string value = variable(name);
  return value.empty() || !is_privileged() ? value : std::string();
}

// Every variable, as NAME=value.
std::vector<std::string> environment();

// The user's cache folder, or empty.
std::string cache_home();

}  // namespace clshim_impl::os
