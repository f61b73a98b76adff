// Results that are kept in files, and what tells whether they still hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clshim_impl::store {

// ---- Entries ----
// The bytes of a cache entry. They are either whole and for the right key, or they count as absent.

// `format` is the kind of entry and its version, such as "program4".
std::string name_of_entry(std::string_view key, std::string_view format);

std::string make_entry(std::string_view key, std::string_view content);
std::optional<std::string> content_of_entry(std::string_view entry, std::string_view key);

// ---- Folders ----
// clshim's folders, and one that holds cache entries.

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

// ---- Stamps ----

// One word that tells a file from its other versions. `head` is its first bytes, if they are known already.
std::string stamp_of(const std::string& file, std::string_view head = {});

// The part of a stamp that stays the same when the file is moved or copied.
std::string content_stamp_of(const std::string& file);

// How much a file is like the one that was stamped, from little to much. One that has moved, as those of an AppImage do
// at every start, may keep only its content.
enum class Likeness { none, same_content, same_content_and_time, same_file };
Likeness compare_with_stamp(const std::string& file, std::string_view stamp, std::string_view head = {});

}  // namespace clshim_impl::store

namespace clshim_impl::cache {

// ---- Variables of drivers ----
// The variables through which a user steers drivers.

enum class VariableKind { other, changes_code, hides_devices, chooses_files, steers_linker };
VariableKind kind_of_variable(std::string_view name);

// All that decide which libraries load and what a driver does, as NAME=value and in a fixed order.
std::vector<std::string> driver_environment();

// Those that can change compiled code.
struct DriverVariables {
  std::string all;      // with their names, in a fixed order
  std::string options;  // the values of those that hold build options, which may name folders of includes
};
DriverVariables read_driver_variables();

}  // namespace clshim_impl::cache
