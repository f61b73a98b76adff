#include "os/libraries.hpp"

#include <algorithm>

#include "os/windows/win32.hpp"

// Only after <windows.h>.
#include <psapi.h>

namespace clshim_core::os {
namespace {

// Neither the current folder nor PATH is ever searched for the library itself.
HMODULE load_from_trusted_folders(const std::string& name) {
  const std::wstring wide = widen(is_bare_name(name) ? name : absolute_path(name));
  const DWORD first = is_bare_name(name) ? LOAD_LIBRARY_SEARCH_SYSTEM32
                                         : LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  HMODULE module = LoadLibraryExW(wide.c_str(), nullptr, first);
  if (module != nullptr || !is_bare_name(name)) return module;
  return LoadLibraryExW(wide.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

// For a path, what it needs is sought in its own folder, the system's and PATH, and not beside the application.
HMODULE load_as_khronos_does(const std::string& name) {
  if (is_bare_name(name)) return LoadLibraryExW(widen(name).c_str(), nullptr, 0);
  return LoadLibraryExW(widen(absolute_path(name)).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
}

// As a last resort, what it needs may be on PATH.
HMODULE load_with_needs_from_path(const std::string& name) {
  const std::string file = is_privileged() ? "" : real_library_file(name);
  return file.empty() ? nullptr : load_as_khronos_does(file);
}

HMODULE module_at(const void* address, DWORD reference) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | reference, static_cast<LPCWSTR>(address), &module);
  return module;
}

using Load = HMODULE (*)(const std::string& name);

// Windows shows no dialog meanwhile. The error is that of the first way.
void* load_quietly(const std::string& name, Load first_way, Load second_way, std::string& error) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &mode);
  HMODULE module = first_way(name);
  const DWORD code = GetLastError();
  if (module == nullptr && (code == ERROR_MOD_NOT_FOUND || code == ERROR_INVALID_PARAMETER)) module = second_way(name);
  SetThreadErrorMode(mode, nullptr);
  if (module == nullptr) error = error_message(code);
  return module;
}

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

void* open_library(const std::string& name, std::string& error) {
  return load_quietly(name, &load_from_trusted_folders, &load_with_needs_from_path, error);
}

void* open_driver(const std::string& name, std::string& error) {
  return load_quietly(name, &load_as_khronos_does, &load_from_trusted_folders, error);
}

void* library_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

bool is_fully_static() { return false; }

void make_global(const std::string& /*name*/) {}

std::vector<std::string> preloaded_libraries() { return {}; }

void* loaded_library(const std::string& name) { return GetModuleHandleW(widen(name).c_str()); }

// A DLL's references to its own functions cannot be captured.
void* global_symbol(const char* /*name*/) { return nullptr; }

std::string image_path(const void* address) {
  HMODULE module = address != nullptr ? module_at(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) : nullptr;
  return module != nullptr ? module_path(module) : "";
}

std::string own_shared_object() {
  const std::string file = image_path(reinterpret_cast<void*>(&own_shared_object));
  return file != executable_path() ? file : "";
}

void pin_own_shared_object() noexcept {
  module_at(reinterpret_cast<void*>(&pin_own_shared_object), GET_MODULE_HANDLE_EX_FLAG_PIN);
}

std::vector<std::string> library_files(const std::string& name) {
  std::vector<std::string> places = {name};
  if (is_bare_name(name)) {
    const std::wstring system = filled_by([](wchar_t* to, DWORD room) { return GetSystemDirectoryW(to, room); });
    places = {narrow(system) + '\\' + name, parent_folder(executable_path()) + '\\' + name};
  }
  std::vector<std::string> files;
  for (const std::string& place : places) {
    if (file_info(place).kind != FileKind::missing) files.push_back(place);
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
  auto* const loaded = static_cast<HMODULE>(loaded_library(name));
  const std::string file = loaded != nullptr && is_bare_name(name) ? module_path(loaded) : locate_library(name);
  if (file.empty()) return name;
  return files.emplace_back(file);
}

std::string search_path_for_helper(const std::vector<std::string>& /*files*/) { return {}; }

std::vector<std::string> loaded_files() {
  std::vector<HMODULE> modules(4096);
  DWORD size = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(), static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &size);
  modules.resize(std::min<std::size_t>(modules.size(), size / sizeof(HMODULE)));
  std::vector<std::string> files(modules.size());
  std::transform(modules.begin(), modules.end(), files.begin(), &module_path);
  return files;
}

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

}  // namespace clshim_core::os
