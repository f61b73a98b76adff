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

// The adapters whose keys have a text of that name. Of a list of texts, the first counts.
std::vector<KernelAdapter> adapters_with_text(const wchar_t* value_name);

}  // namespace clshim_impl::os
