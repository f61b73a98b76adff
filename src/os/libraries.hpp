// Shared libraries. Nothing here unloads one.
#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"
#include "os/system.hpp"

namespace clshim_core::os {

// Null on failure, with the system's message in `error`.
void* open_library(const std::string& name, std::string& error);
void* library_symbol(void* library, const char* name);

// Whether the program has no dynamic linker. Libraries crash in it, since they bring a second C library.
bool is_fully_static();

// Lets code that is bound from now on find the symbols of a library that is open, as if the program had linked it.
void make_global(const std::string& name);

// The names of the libraries that the user has put ahead of all others.
std::vector<std::string> preloaded_libraries();

// Null unless it is in the process already.
void* loaded_library(const std::string& name);

// What the dynamic linker would bind a library's own reference to `name` to, ahead of its own definition.
void* global_symbol(const char* name);

// The file that holds `address`, or empty.
std::string image_path(const void* address);

// The file of the shared object that holds clshim. Empty if the program itself holds it.
std::string own_shared_object();

// Keeps the host from unloading that shared object.
void pin_own_shared_object() noexcept;

// The files that `name` could open, of any architecture, in search order. Loads nothing.
std::vector<std::string> library_files(const std::string& name);

// What another program must be given to open the same file as we would for `name`. Appends every file that this could
// be to `files`.
std::string name_for_helper(const std::string& name, std::vector<std::string>& files);

// What LD_LIBRARY_PATH must be in another program for it to find `files` as we would; empty if it will anyway.
std::string search_path_for_helper(const std::vector<std::string>& files);

// The program and every library in the process.
std::vector<std::string> loaded_files();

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

// The seam through which the search for a library can be run as on another system.
struct Host {
  Family family = kFamily;
  void* (*open)(const std::string& name, std::string& error) = &open_library;
  std::vector<std::string> (*files)(const std::string& name) = &library_files;
};

// For drivers and layers. OpenCL.dll seeks them in more places than are safe for OpenCL.dll itself.
#ifdef _WIN32
void* open_driver(const std::string& name, std::string& error);
std::vector<std::string> driver_files(const std::string& name);
inline constexpr Host kDriverSearch = {kFamily, &open_driver, &driver_files};
#else
inline void* open_driver(const std::string& name, std::string& error) { return open_library(name, error); }
inline constexpr Host kDriverSearch;
#endif

}  // namespace clshim_core::os
