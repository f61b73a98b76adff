// <windows.h>, and the conversion between its UTF-16 and our UTF-8.
#pragma once

#include <string>

#include "core/os/windows.hpp"

namespace clshim_impl::os {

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

// For the calls that fill a buffer and return the length.
template <class Fill>
std::wstring filled_by(Fill fill) {
  std::wstring text(kLongestText, L'\0');
  const DWORD length = fill(text.data(), kLongestText);
  return text.substr(0, length < kLongestText ? length : 0);
}

inline std::string module_path(HMODULE module) {
  return narrow(filled_by([&](wchar_t* to, DWORD room) { return GetModuleFileNameW(module, to, room); }));
}

inline std::string error_message(DWORD code) { return message_of_error(code).c_str(); }

inline std::int64_t since_1970_ns(const FILETIME& time) {
  constexpr std::int64_t kTicksTo1970 = 116'444'736'000'000'000;
  return ((std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime) - kTicksTo1970) * 100;
}

}  // namespace clshim_impl::os
