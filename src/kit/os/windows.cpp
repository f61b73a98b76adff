#include "kit/os/windows.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "kit/base.hpp"
#include "kit/os.hpp"

namespace clshim_impl::os {

// ---- Variables ----

std::vector<std::string> environment() {
  std::vector<std::string> entries;
  wchar_t* const block = GetEnvironmentStringsW();
  if (block == nullptr) return entries;
  for (const wchar_t* entry = block; *entry != 0; entry += wcslen(entry) + 1) entries.push_back(narrow(entry));
  FreeEnvironmentStringsW(block);
  return entries;
}

std::string cache_home() { return trusted_variable("LOCALAPPDATA"); }

namespace {

// ---- Files ----

namespace fs = std::filesystem;

fs::path native(const std::string& path) { return widen(path); }

}  // namespace

FileInfo file_info(const std::string& path) {
  WIN32_FILE_ATTRIBUTE_DATA data{};
  FileInfo info;
  if (GetFileAttributesExW(widen(path).c_str(), GetFileExInfoStandard, &data) == 0) {
    if (GetLastError() == ERROR_ACCESS_DENIED) info.kind = FileKind::forbidden;
    return info;
  }
  info.kind = (data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::folder : FileKind::regular;
  info.size = std::uint64_t{data.nFileSizeHigh} << 32 | data.nFileSizeLow;
  info.modified_ns = since_1970_ns(data.ftLastWriteTime);
  info.identity = std::to_string(info.size) + ':' + std::to_string(info.modified_ns);
  return info;
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  const FileInfo info = file_info(path);
  if (info.kind != FileKind::regular) return std::nullopt;
  std::ifstream file(native(path), std::ios::binary);
  if (!file) return std::nullopt;
  std::string content(static_cast<std::size_t>(std::min<std::uint64_t>(limit, info.size)), '\0');
  file.read(content.data(), static_cast<std::streamsize>(content.size()));
  if (file.bad()) return std::nullopt;
  content.resize(static_cast<std::size_t>(file.gcount()));
  return content;
}

bool write_atomically(const std::string& path, std::string_view content) {
  // The clock tells apart writers that share a process number: containers, or two copies of clshim in one process.
  static std::atomic<unsigned> serial{0};
  const fs::path temporary = native(path + '.' + std::to_string(process_id()) + '-' + std::to_string(serial++) + '-' +
                                    std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()));
  make_folders(parent_folder(path));
  std::error_code error;
  std::ofstream file(temporary, std::ios::binary);
  file.write(content.data(), static_cast<std::streamsize>(content.size()));
  file.close();
  if (file) {
    fs::rename(temporary, native(path), error);
    if (!error) return true;
  }
  fs::remove(temporary, error);
  return false;
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(native(folder), error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    paths.push_back(narrow(entry->path().native()));
  }
  return paths;
}

void make_folders(const std::string& folder) {
  std::error_code ignored;
  fs::create_directories(native(folder), ignored);
}

bool make_file(const std::string& path) {
  make_folders(parent_folder(path));
  return std::ofstream(native(path)).good();
}

bool rename_file(const std::string& from, const std::string& to) {
  return MoveFileExW(widen(from).c_str(), widen(to).c_str(), MOVEFILE_REPLACE_EXISTING) != 0;
}

void remove_file(const std::string& path) { DeleteFileW(widen(path).c_str()); }

void touch_file(const std::string& path) {
  std::error_code ignored;
  fs::last_write_time(native(path), fs::file_time_type::clock::now(), ignored);
}

bool is_absolute(const std::string& path) { return native(path).is_absolute(); }

bool is_bare_name(const std::string& path) { return !native(path).has_parent_path(); }

std::string parent_folder(const std::string& path) { return narrow(native(path).parent_path().native()); }

std::string absolute_path(const std::string& path) {
  const std::wstring wide = widen(path);
  return narrow(filled_by([&](wchar_t* to, DWORD room) { return GetFullPathNameW(wide.c_str(), room, to, nullptr); }));
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::canonical(native(path), error);
  return error ? path : narrow(resolved.native());
}

}  // namespace clshim_impl::os

// ---- Libraries ----

// Only after <windows.h>.
#include <psapi.h>

namespace clshim_impl::os {

std::string executable_path() { return module_path(nullptr); }

std::vector<std::string> namesakes(const std::string& file, const std::string& /*opener*/) {
  std::vector<std::string> files;
  for (const std::string& folder : split_list(parent_folder(executable_path()) + ';' + variable("PATH"), ';')) {
    const std::string found = concat({folder, "/", file_name(file)});
    if (is_file(found)) files.push_back(found);
  }
  return files;
}

std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<HMODULE> modules(4096);
  DWORD size = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(), static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &size);
  modules.resize(std::min<std::size_t>(modules.size(), size / sizeof(HMODULE)));
  std::vector<LoadedLibrary> libraries;
  for (HMODULE module : modules) {
    if (module != GetModuleHandleW(nullptr)) libraries.push_back({module_path(module)});
  }
  return libraries;
}

}  // namespace clshim_impl::os
