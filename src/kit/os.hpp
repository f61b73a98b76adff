// What the kit asks of the operating system.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/os.hpp"

namespace clshim_impl::os {

// ---- Variables ----
// This process's variables. An unset one is empty.

// Between the items of a variable such as PATH.
inline constexpr char kListSeparator = kFamily == Family::windows ? ';' : ':';

inline std::string variable(const char* name) {
  const core::MemoryWatch memory;
  const core::Text value = read_variable(name);
  if (memory.has_run_out()) throw std::bad_alloc();
  return value.c_str();
}

// For variables that name code to load or files to write.
inline std::string trusted_variable(const char* name) {
  std::string value = variable(name);
  return value.empty() || !is_privileged() ? value : std::string();
}

// Every variable, as NAME=value.
std::vector<std::string> environment();

// The user's cache folder, or empty.
std::string cache_home();

// ---- Files ----
// Files and folders. Paths are UTF-8, and faults are return values.

enum class FileKind { missing, forbidden, regular, folder, special };

struct FileInfo {
  FileKind kind = FileKind::missing;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;     // since 1970
  std::string identity;             // changes whenever the file is rewritten or replaced
  bool is_of_another_user = false;  // not counting root's files, nor folders such as /tmp that all may write to
};

FileInfo file_info(const std::string& path);
inline bool is_file(const std::string& path) { return file_info(path).kind == FileKind::regular; }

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

std::string executable_path();

// ---- Libraries ----

inline constexpr std::size_t kLibraryHeadBytes = 4096;

struct LoadedLibrary {
  std::string file;
  // The first bytes of the file that was loaded, which may have been replaced since. They hold its build ID.
  // Empty on Windows and macOS, where loading changes them.
  std::string head = {};
  // The name that others link it by, and the names that it is linked to. Only ELF libraries tell these.
  std::string own_name = {};
  std::vector<std::string> needs = {};
};

// Every library in the process, without the program itself.
std::vector<LoadedLibrary> loaded_libraries();

// The files that the loaded library `opener` could get by asking for the name of `file`.
std::vector<std::string> namesakes(const std::string& file, const std::string& opener);

}  // namespace clshim_impl::os
