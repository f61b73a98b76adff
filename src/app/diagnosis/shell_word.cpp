#include "app/diagnosis/shell_word.hpp"

#include "kit/strings.hpp"

namespace clshim_impl {

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  return '\'' + join(split(text, '\''), "'\\''") + '\'';
}

}  // namespace clshim_impl
