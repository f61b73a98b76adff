// Files and folders. Paths are UTF-8, and faults are return values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clshim_impl::os {

enum class FileKind { missing, forbidden, regular, folder, special };

struct FileInfo {
  FileKind kind = FileKind::missing;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;     // since 1970
  std::string identity;             // changes whenever the file is rewritten or replaced
  bool is_of_another_user = false;  // not counting root's files, nor folders such as /tmp that all may write to
};

FileInfo file_info(const std::string& path);

// Up to `limit` bytes from the start of a regular file. It never blocks on a FIFO.
std::optional<std::string> read_file(const std::string& path, std::size_t limit);

// Readers see the old content or the new, never a part. Creates missing folders.
bool write_atomically(const std::string& path, std::string_view content);

// Full paths, in the order in which the folder stores them.
std::vector<std::string> list_folder(const std::string& folder);

// Makes an empty file, and the folders that it needs.
bool make_file(const std::string& path);
void make_folders(const std::string& folder);
void remove_file(const std::string& path);
// It replaces a file that is in the way.
bool rename_file(const std::string& from, const std::string& to);
void touch_file(const std::string& path);
bool is_absolute(const std::string& path);
bool is_bare_name(const std::string& path);
std::string parent_folder(const std::string& path);
inline std::string file_name(const std::string& path) { return path.substr(path.find_last_of("/\\") + 1); }

// From the current folder, if it is relative.
std::string absolute_path(const std::string& path);

// With links resolved, or `path` itself where that fails.
std::string real_path(const std::string& path);

}  // namespace clshim_impl::os
