// Where a request's entries are kept: in a folder, or with the application's callbacks.
#pragma once

#include <clshim/kit.h>

#include "kit/cache/cache_file.hpp"
#include "kit/cache/uncached.hpp"

namespace clshim_impl::cache {

class Storage {
 public:
  explicit Storage(const clshim_build_request& request);

  std::optional<std::string> read(std::string_view key) const;

  // Nothing if entries can be written.
  std::optional<Uncached> why_read_only() const;

  // Nothing on success.
  std::optional<Uncached> write(std::string_view key, std::string_view content) const;

 private:
  const clshim_build_request& request_;
  bool has_callbacks_;
  std::string folder_;
  cl_ulong max_bytes_;
  store::CacheFolder cache_;
};

}  // namespace clshim_impl::cache
