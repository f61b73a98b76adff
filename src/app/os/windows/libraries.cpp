#include "app/os/libraries.hpp"

#include <algorithm>

#include "kit/os/windows.hpp"

namespace clshim_impl::os {
namespace {

// The libraries that a PE file of our own architecture imports.
std::vector<std::string> imports_of(const std::string& file) {
  HMODULE mapping = LoadLibraryExW(widen(file).c_str(), nullptr, LOAD_LIBRARY_AS_IMAGE_RESOURCE);
  if (mapping == nullptr) return {};
  // The low bits of the handle mark the kind of mapping. Windows has checked the headers, but not the imports.
  const auto* image = reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(mapping) & ~std::uintptr_t{3});
  const auto& header =
      reinterpret_cast<const IMAGE_NT_HEADERS*>(image + reinterpret_cast<const IMAGE_DOS_HEADER*>(image)->e_lfanew)
          ->OptionalHeader;
  std::vector<std::string> names;
  const std::size_t size = header.SizeOfImage;
  for (std::size_t at = header.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
       at != 0 && at < size && size - at >= sizeof(IMAGE_IMPORT_DESCRIPTOR); at += sizeof(IMAGE_IMPORT_DESCRIPTOR)) {
    const DWORD name = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(image + at)->Name;
    if (name == 0 || name >= size) break;
    names.emplace_back(image + name, strnlen(image + name, size - name));
  }
  FreeLibrary(mapping);
  return names;
}

}  // namespace

// As the Khronos loader does it: what a driver needs is sought in its own folder, the system's and PATH. Only then is
// it sought beside the application.
void* open_driver(const std::string& name, std::string& error) {
  const bool is_bare = is_bare_name(name);
  void* library =
      load_quietly(widen(is_bare ? name : absolute_path(name)).c_str(), is_bare ? 0 : LOAD_WITH_ALTERED_SEARCH_PATH);
  const DWORD code = GetLastError();
  if (core::Text unused; library == nullptr && code == ERROR_MOD_NOT_FOUND)
    library = open_library(name.c_str(), unused);
  if (library == nullptr) error = error_message(code);
  return library;
}

std::string own_shared_object() {
  return is_in_shared_object() ? file_holding(reinterpret_cast<void*>(&own_shared_object)).c_str() : "";
}

std::vector<std::string> library_files(const std::string& name) {
  std::vector<std::string> files;
  if (!is_bare_name(name)) return file_info(name).kind != FileKind::missing ? std::vector{name} : files;
  for (const core::Text& file : files_of_import(name.c_str())) {
    if (std::count(files.begin(), files.end(), file.c_str()) == 0) files.emplace_back(file.c_str());
  }
  return files;
}

std::vector<std::string> driver_files(const std::string& name) {
  if (!is_bare_name(name)) return library_files(name);
  const std::wstring file = filled_by(
      [&](wchar_t* to, DWORD room) { return SearchPathW(nullptr, widen(name).c_str(), L".dll", room, to, nullptr); });
  return file.empty() ? library_files(name) : std::vector<std::string>{narrow(file)};
}

// A helper's own folder differs from the application's, so it is given the file.
std::string name_for_helper(const std::string& name, std::vector<std::string>& files) {
  auto* const loaded = static_cast<HMODULE>(loaded_library(name.c_str()));
  const std::string file = loaded != nullptr && is_bare_name(name) ? module_path(loaded) : locate_library(name);
  if (file.empty()) return name;
  return files.emplace_back(file);
}

std::string search_path_for_helper(const std::vector<std::string>& /*files*/) { return {}; }

bool is_searched(const std::string& /*folder*/) { return true; }

Needs needs_of(const std::string& /*file*/) { return {}; }

Needs parse_needs(std::string_view /*bytes*/) { return {}; }

bool is_safe_from_other_users(const std::string& /*file*/) { return false; }

// Windows does not say which one is missing.
std::string missing_dependency(const std::string& file, const std::string& /*error*/) {
  for (const std::string& name : imports_of(file)) {
    const bool is_api_set = name.rfind("api-ms-", 0) == 0 || name.rfind("ext-ms-", 0) == 0;  // these have no file
    if (!is_api_set && driver_files(name).empty() && library_files(parent_folder(file) + '\\' + name).empty()) {
      return name;
    }
  }
  return {};
}

}  // namespace clshim_impl::os
