// Whether what a person has typed is part of a name.
#pragma once

#include <string_view>

namespace clshim_impl::choice {

// Case, spaces, dashes and trademark signs do not matter: "intel arc a770" is in "Intel(R) Arc(TM) A770 Graphics".
// Text with a number in it means a model, so it must be whole: "rx570" is not in "RX 5700", nor "a10" in "A10G".
bool is_in_name(std::string_view typed, std::string_view name);

// The same, where any text must be whole: "neo" is in "OpenCL 3.0 NEO", and not in "Neoverse".
bool is_whole_in_name(std::string_view typed, std::string_view name);

}  // namespace clshim_impl::choice
