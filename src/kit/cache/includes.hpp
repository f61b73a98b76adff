// The files that an OpenCL source may include.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kit/cache/uncached.hpp"

namespace clshim_impl::cache {

inline constexpr std::size_t kMostIncludedBytes = std::size_t{64} << 20;

struct Directives {
  std::vector<std::string> names;  // of every #include, active or not
  std::string obscure;             // a construct whose effect cannot be told without a compiler, or empty
};
Directives find_directives(std::string_view source);

struct Includes {
  std::string contents;  // empty without includes
  std::optional<Uncached> doubt;
};

// Drivers search the folders in different orders. So this notes, for every place where one could look, whether a file
// is there and what it holds.
Includes read_includes(std::string_view source, std::string_view options);

}  // namespace clshim_impl::cache
