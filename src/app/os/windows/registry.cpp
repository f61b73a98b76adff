#include <map>

#include "app/os/system.hpp"
#include "app/os/windows/devices.hpp"

namespace clshim_impl::os {
namespace {

constexpr wchar_t kVendors[] = L"SOFTWARE\\Khronos\\OpenCL\\Vendors";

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

}  // namespace

std::vector<RegistryEntry> packaged_drivers() {
#if defined(_M_ARM64) || defined(__aarch64__)
  constexpr const char* kDriver = "\\arm64\\OpenCLOn12.dll";
#else
  constexpr const char* kDriver = sizeof(void*) == 8 ? "\\x64\\OpenCLOn12.dll" : "\\x86\\OpenCLOn12.dll";
#endif
  constexpr wchar_t kFamilyName[] = L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe";
  // Windows 7 has neither.
  const auto list = system_function<LONG WINAPI(const wchar_t*, UINT32*, wchar_t**, UINT32*, wchar_t*)>(
      L"kernel32.dll", "GetPackagesByPackageFamily");
  const auto locate =
      system_function<LONG WINAPI(const wchar_t*, UINT32*, wchar_t*)>(L"kernel32.dll", "GetPackagePathByFullName");
  UINT32 count = 0;
  UINT32 length = 0;
  if (list == nullptr || locate == nullptr ||
      list(kFamilyName, &count, nullptr, &length, nullptr) != ERROR_INSUFFICIENT_BUFFER)
    return {};
  std::vector<wchar_t*> packages(count);
  std::wstring names(length, L'\0');
  if (count == 0 || list(kFamilyName, &count, packages.data(), &length, names.data()) != ERROR_SUCCESS) return {};
  const std::wstring folder = filled_by([&](wchar_t* to, UINT32 room) {
    return locate(packages[0], &room, to) == ERROR_SUCCESS ? room - 1 : 0;  // it counts the zero at the end
  });
  if (folder.empty()) return {};
  return {{"package: " + narrow(packages[0]), narrow(folder) + kDriver}};
}

std::vector<RegistryEntry> registry_drivers() {
  std::vector<RegistryEntry> entries;
  for (const auto& [off, entry] : numbered_libraries(kVendors)) {
    if (off == 0) entries.push_back(entry);
  }
  return entries;
}

std::vector<RegistryEntry> registry_layers() {
  std::vector<RegistryEntry> entries;
  for (const auto& [priority, entry] : numbered_libraries(kLayersKey)) entries.push_back(entry);
  return entries;
}

}  // namespace clshim_impl::os
