#include <map>

#include "os/system.hpp"
#include "os/windows/win32.hpp"

namespace clshim_core::os {
namespace {

constexpr wchar_t kVendors[] = L"SOFTWARE\\Khronos\\OpenCL\\Vendors";
constexpr wchar_t kLayers[] = L"SOFTWARE\\Khronos\\OpenCL\\Layers";
constexpr const wchar_t* kAdapterClasses[] = {
    L"SYSTEM\\CurrentControlSet\\Control\\Class\\{4d36e968-e325-11ce-bfc1-08002be10318}",  // displays
    L"SYSTEM\\CurrentControlSet\\Control\\Class\\{5c4c3332-344d-483c-8739-259e934c9cc8}",  // their software components
};

class Key {
 public:
  explicit Key(const std::wstring& path) { RegOpenKeyExW(HKEY_LOCAL_MACHINE, path.c_str(), 0, KEY_READ, &handle); }
  ~Key() {
    if (handle != nullptr) RegCloseKey(handle);
  }
  Key(const Key&) = delete;
  Key& operator=(const Key&) = delete;

  HKEY handle = nullptr;
};

// The values of a key whose names are libraries and whose data is a DWORD, by that number.
std::multimap<DWORD, RegistryEntry> numbered_libraries(const wchar_t* path) {
  std::multimap<DWORD, RegistryEntry> entries;
  const Key key(path);
  for (DWORD index = 0; key.handle != nullptr; ++index) {
    DWORD type = 0;
    DWORD value = 1;
    DWORD value_size = sizeof value;
    LSTATUS status = ERROR_SUCCESS;
    const std::string library = narrow(filled_by([&](wchar_t* to, DWORD room) {
      room /= 2;  // the call takes at most 32767
      status =
          RegEnumValueW(key.handle, index, to, &room, nullptr, &type, reinterpret_cast<BYTE*>(&value), &value_size);
      return room;
    }));
    if (status != ERROR_SUCCESS && status != ERROR_MORE_DATA) break;
    if (status == ERROR_SUCCESS && type == REG_DWORD) {
      entries.insert({value, {"HKLM\\" + narrow(path) + ": " + library, library}});
    }
  }
  return entries;
}

// Vendors write REG_SZ or REG_MULTI_SZ, of which the first string counts.
void add_adapters(const std::wstring& device_class, std::vector<RegistryEntry>& entries) {
  BOOL is_wow = FALSE;
  IsWow64Process(GetCurrentProcess(), &is_wow);
  const wchar_t* value = is_wow != FALSE ? L"OpenCLDriverNameWow" : L"OpenCLDriverName";
  const Key adapters(device_class);
  wchar_t name[256];
  for (DWORD index = 0; adapters.handle != nullptr && RegEnumKeyW(adapters.handle, index, name, 256) == ERROR_SUCCESS;
       ++index) {
    const std::wstring library = filled_by([&](wchar_t* to, DWORD room) {
      const LSTATUS status =
          RegGetValueW(adapters.handle, name, value, RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, nullptr, to, &room);
      return status == ERROR_SUCCESS ? static_cast<DWORD>(wcslen(to)) : 0;
    });
    if (!library.empty()) entries.push_back({"HKLM\\" + narrow(device_class + L'\\' + name), narrow(library)});
  }
}

}  // namespace

std::vector<RegistryEntry> registry_drivers() {
  std::vector<RegistryEntry> entries;
  for (const wchar_t* device_class : kAdapterClasses) add_adapters(device_class, entries);
  for (const auto& [off, entry] : numbered_libraries(kVendors)) {
    if (off == 0) entries.push_back(entry);
  }
  return entries;
}

std::vector<RegistryEntry> registry_layers() {
  std::vector<RegistryEntry> entries;
  for (const auto& [priority, entry] : numbered_libraries(kLayers)) entries.push_back(entry);
  return entries;
}

}  // namespace clshim_core::os
