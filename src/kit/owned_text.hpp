#pragma once

#include <cstdlib>
#include <cstring>
#include <string>

namespace clshim_impl {

// A copy for clshim_free_text, or null.
inline char* text_for_caller(const std::string& text) {
  void* const copy = std::malloc(text.size() + 1);
  return static_cast<char*>(copy != nullptr ? std::memcpy(copy, text.c_str(), text.size() + 1) : nullptr);
}

}  // namespace clshim_impl
