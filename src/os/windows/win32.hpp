// <windows.h>, and the conversion between its UTF-16 and our UTF-8.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <string>
#include <string_view>

namespace clshim_core::os {

inline std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

inline std::string narrow(std::wstring_view wide) {
  std::string text(wide.size() * 3, '\0');
  text.resize(
      static_cast<std::size_t>(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                                   static_cast<int>(text.size()), nullptr, nullptr)));
  return text;
}

// For the calls that fill a buffer and return the length. No path or variable is longer than this buffer.
template <class Fill>
std::wstring filled_by(Fill fill) {
  constexpr DWORD kRoom = 32768;
  std::wstring text(kRoom, L'\0');
  const DWORD length = fill(text.data(), kRoom);
  return text.substr(0, length < kRoom ? length : 0);
}

inline std::string module_path(HMODULE module) {
  return narrow(filled_by([&](wchar_t* to, DWORD room) { return GetModuleFileNameW(module, to, room); }));
}

std::string error_message(DWORD code);

}  // namespace clshim_core::os
