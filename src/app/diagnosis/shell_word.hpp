#pragma once

#include <string>
#include <string_view>

namespace clshim_impl {

// As one word of a POSIX shell command.
std::string shell_word(std::string_view text);

}  // namespace clshim_impl
