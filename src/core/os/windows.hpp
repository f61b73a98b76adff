// <windows.h>, and what the core shares with the other libraries there.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include "core/os.hpp"

namespace clshim_impl::os {

inline constexpr wchar_t kLayersKey[] = L"SOFTWARE\\Khronos\\OpenCL\\Layers";

// No path or variable is longer.
inline constexpr DWORD kLongestText = 32768;

// The files that an import of this name could mean, the first choice first. None is relative to the current folder.
// The search stops at `most` files, since a folder on PATH may be on a slow network.
core::List<core::Text> files_of_import(const char* name, std::size_t most = SIZE_MAX);

core::Text message_of_error(DWORD code);

// LoadLibraryExW, but Windows shows no dialog meanwhile.
HMODULE load_quietly(const wchar_t* name, DWORD flags);

}  // namespace clshim_impl::os
