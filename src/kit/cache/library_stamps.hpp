// A driver's compiler is often a library of its own, which an update can replace while every version text stays.
// Nothing says which library that is, so an entry notes all that were loaded when it was built.
#pragma once

#include <string>
#include <string_view>

namespace clshim_impl::cache {

// The text holds no zero byte.
std::string stamp_loaded_libraries();

// Whether each of those libraries is the same now, or would be once it is loaded. It may have moved, as the libraries
// of an AppImage do at every start.
bool are_libraries_unchanged(std::string_view stamps);

}  // namespace clshim_impl::cache
