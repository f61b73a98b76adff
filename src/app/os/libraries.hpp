// Shared libraries. Nothing here unloads one.
#pragma once

#include <string>
#include <vector>

#include "app/os/system.hpp"

namespace clshim_impl::os {

// For drivers and layers, which OpenCL.dll seeks in its own way.
// Null on failure, with the system's message in `error`.
void* open_driver(const std::string& name, std::string& error);

// The file of the shared object that holds clshim. Empty if the program itself holds it.
std::string own_shared_object();

// The files that `name` could open, of any architecture, in search order. Loads nothing.
std::vector<std::string> library_files(const std::string& name);
std::vector<std::string> driver_files(const std::string& name);

// What another program must be given to open the same file as we would for `name`. Appends every file that this could
// be to `files`.
std::string name_for_helper(const std::string& name, std::vector<std::string>& files);

// What LD_LIBRARY_PATH must be in another program for it to find `files` as we would; empty if it will anyway.
std::string search_path_for_helper(const std::vector<std::string>& files);

// Whether the dynamic linker searches `folder` for every library. `folder` has no links in it.
bool is_searched(const std::string& folder);

// What a library's file asks of the dynamic linker. It is empty where files are not ELF.
struct Needs {
  std::vector<std::string> libraries;
  std::vector<std::string> run_path;
  bool hands_run_path_down = false;  // to the libraries that it needs
};
Needs needs_of(const std::string& file);
// The same for a file's content, which may be any bytes. $ORIGIN stays as it is.
Needs parse_needs(std::string_view bytes);

// Whether only root or this user can have put the file where it is. It is always false on Windows.
bool is_safe_from_other_users(const std::string& file);

// The library that `file` needs and that made opening it fail with `error`, or empty.
std::string missing_dependency(const std::string& file, const std::string& error);

// Such as "32-bit x86" for an ELF or PE file that this process cannot load; otherwise empty.
std::string foreign_architecture(const std::string& file);

// The file that opening `name` is expected to load, or empty.
std::string locate_library(const std::string& name);

// The same with links resolved, so that two names of one library give the same result.
inline std::string real_library_file(const std::string& name) { return real_path(locate_library(name)); }

// Whether opening `name` could wait for ever, as it would for a FIFO's writer.
inline bool would_block(const std::string& name) {
  return !is_bare_name(name) && file_info(name).kind == FileKind::special;
}

}  // namespace clshim_impl::os
