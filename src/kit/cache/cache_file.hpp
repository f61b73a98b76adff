// clshim's folders, and one that holds cache entries.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clshim_impl::store {

// `path` itself, or the first thing above it that exists.
std::string nearest_existing(std::string path);

// The setting cache_dir as an absolute path, or empty.
std::string chosen_cache_dir();

// The folder `name` among clshim's files: below `chosen` if that is set, and otherwise in the user's cache.
// Empty if there is none that this process should write to.
std::string own_folder(const std::string& chosen, const char* name);

// The one rule for old files: a file whose suffix is an older version of `format`, such as ".out1" for ".out2", is
// removed when its folder is next listed.
bool has_older_format(std::string_view path, std::string_view format);

class CacheFolder {
 public:
  // `format` names the kind of entry and its version, and is the files' suffix. An empty `folder` caches nothing.
  CacheFolder(std::string folder, std::string format, std::uint64_t max_bytes);

  std::optional<std::string> read(std::string_view key) const;
  void mark_used(std::string_view key) const;

  // Makes room by dropping the entries of older versions, and those that were used least recently.
  bool write(std::string_view key, std::string_view content) const;
  void clear() const { trim(0); }

  // Empty where nothing is cached.
  std::string path_of(std::string_view key) const;

 private:
  void trim(std::uint64_t max_bytes) const;
  void make_room_after_writing(std::uint64_t bytes) const;

  std::string folder_;
  std::string format_;
  std::uint64_t max_bytes_;
};

}  // namespace clshim_impl::store
