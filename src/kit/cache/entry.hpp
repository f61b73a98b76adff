// The bytes of a cache entry. They are either whole and for the right key, or they count as absent.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clshim_impl::store {

// `format` is the kind of entry and its version, such as "program4".
std::string name_of_entry(std::string_view key, std::string_view format);

std::string make_entry(std::string_view key, std::string_view content);
std::optional<std::string> content_of_entry(std::string_view entry, std::string_view key);

}  // namespace clshim_impl::store
