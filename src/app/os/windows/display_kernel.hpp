// What the display kernel knows of the adapters. It also knows those of a container or a sandbox, which Plug and Play
// does not list, and it translates their drivers' paths.
#pragma once

#include <vector>

#include "kit/os/windows/win32.hpp"

namespace clshim_impl::os {

struct KernelAdapter {
  LUID luid;
  std::wstring text;
};

// The adapters whose registry key has a string value of that name. If the value is a list, the first string counts.
std::vector<KernelAdapter> adapters_with_text(const wchar_t* value_name);

}  // namespace clshim_impl::os
