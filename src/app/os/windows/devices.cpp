// Windows' devices, and the drivers that are registered for them.
#include <algorithm>
#include <cstdio>
#include <cwchar>
#include <map>
#include <memory>
#include <vector>

#include "app/os/libraries.hpp"
#include "kit/base.hpp"
#include "kit/os/windows.hpp"

namespace clshim_impl::os {

// ---- Devices ----
// The devices that Plug and Play knows.

// A function of one of the system's libraries, or null. These are loaded on demand, so that programs need not link
// them.
template <class Function>
Function* system_function(const wchar_t* library, const char* name) {
  HMODULE module = LoadLibraryExW(library, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  return module != nullptr ? reinterpret_cast<Function*>(library_symbol(module, name)) : nullptr;
}

struct PresentDevice {
  DWORD instance = 0;
  DWORD parent = 0;
  bool waits_for_restart = false;  // its driver's files may then be newer than the part that runs in the kernel
  std::wstring driver_key;         // below HKEY_LOCAL_MACHINE
  Gpu hardware;
};

}  // namespace clshim_impl::os

// These need windows.h first.
#include <cfgmgr32.h>
#include <setupapi.h>

namespace clshim_impl::os {
namespace {

constexpr GUID kDisplayAdapters = {0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};
constexpr GUID kSoftwareComponents = {0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}};

struct DeviceApi {
#define CLSHIM_FROM(library, name) decltype(&::name) name = system_function<decltype(::name)>(library, #name)
  CLSHIM_FROM(L"setupapi.dll", SetupDiGetClassDevsW);
  CLSHIM_FROM(L"setupapi.dll", SetupDiEnumDeviceInfo);
  CLSHIM_FROM(L"setupapi.dll", SetupDiGetDeviceRegistryPropertyW);
  CLSHIM_FROM(L"setupapi.dll", SetupDiDestroyDeviceInfoList);
  CLSHIM_FROM(L"cfgmgr32.dll", CM_Get_DevNode_Status);
  CLSHIM_FROM(L"cfgmgr32.dll", CM_Get_Parent);
#undef CLSHIM_FROM
};

// From a hardware ID such as PCI\VEN_10DE&DEV_2330.
unsigned number_after(const wchar_t* label, const std::wstring& id) {
  const std::size_t at = id.find(label);
  if (at == std::wstring::npos) return 0;
  return static_cast<unsigned>(std::wcstoul(&id[at + std::wcslen(label)], nullptr, 16));
}

bool waits_for_restart(const DeviceApi& api, DEVINST instance) {
  ULONG status = 0;
  ULONG problem = 0;
  api.CM_Get_DevNode_Status(&status, &problem, instance, 0);
  return (status & DN_NEED_RESTART) != 0 || ((status & DN_HAS_PROBLEM) != 0 && problem == CM_PROB_NEED_RESTART);
}

PresentDevice describe_device(const DeviceApi& api, HDEVINFO list, SP_DEVINFO_DATA& item) {
  const auto get = [&](DWORD property, void* to, DWORD size) {
    return api.SetupDiGetDeviceRegistryPropertyW(list, &item, property, nullptr, static_cast<BYTE*>(to), size, nullptr);
  };
  const auto text = [&](DWORD property) {
    return filled_by([&](wchar_t* to, DWORD room) {
      return get(property, to, room) != FALSE ? static_cast<DWORD>(std::wcslen(to)) : 0;
    });
  };
  DWORD bus = 0;
  DWORD slot_and_function = 0;
  get(SPDRP_BUSNUMBER, &bus, sizeof bus);
  get(SPDRP_ADDRESS, &slot_and_function, sizeof slot_and_function);
  char address[32] = {};
  std::snprintf(address, sizeof address, "0000:%02lx:%02lx.%lx", bus, slot_and_function >> 16U,
                slot_and_function & 0xFFFFU);
  const std::wstring id = text(SPDRP_HARDWAREID);

  PresentDevice device;
  device.instance = item.DevInst;
  api.CM_Get_Parent(&device.parent, item.DevInst, 0);
  device.waits_for_restart = waits_for_restart(api, item.DevInst);
  device.driver_key = L"SYSTEM\\CurrentControlSet\\Control\\Class\\" + text(SPDRP_DRIVER);
  device.hardware = {address, number_after(L"PCI\\VEN_", id), number_after(L"&DEV_", id), narrow(text(SPDRP_SERVICE))};
  return device;
}

std::vector<PresentDevice> present_devices(const GUID& device_class) {
  const DeviceApi api;
  std::vector<PresentDevice> devices;
  if (api.SetupDiGetClassDevsW == nullptr || api.CM_Get_Parent == nullptr) return devices;
  HDEVINFO list = api.SetupDiGetClassDevsW(&device_class, nullptr, nullptr, DIGCF_PRESENT);
  if (list == INVALID_HANDLE_VALUE) return devices;
  SP_DEVINFO_DATA item{};
  item.cbSize = sizeof item;
  for (DWORD index = 0; api.SetupDiEnumDeviceInfo(list, index, &item) != FALSE; ++index) {
    devices.push_back(describe_device(api, list, item));
  }
  api.SetupDiDestroyDeviceInfoList(list);
  return devices;
}

std::vector<PresentDevice> present_display_adapters() { return present_devices(kDisplayAdapters); }

// A vendor may install its OpenCL driver as such a child of the adapter.
std::vector<PresentDevice> present_software_components() { return present_devices(kSoftwareComponents); }

}  // namespace

GpuList list_gpus() {
  GpuList found;
  for (const PresentDevice& adapter : present_display_adapters()) {
    // Remote desktops and USB screens are adapters too, but are not on the PCI bus.
    if (adapter.hardware.vendor_id != 0) found.gpus.push_back(adapter.hardware);
  }
  found.is_complete = !found.gpus.empty();
  std::sort(found.gpus.begin(), found.gpus.end(), [](const Gpu& a, const Gpu& b) { return a.address < b.address; });
  return found;
}

bool has_render_node_of(unsigned /*vendor_id*/) { return false; }

std::vector<std::string> forbidden_gpu_nodes() { return {}; }

// ---- Display adapters ----
// What the display kernel knows of the adapters. It also knows those of a container or a sandbox, which Plug and Play
// does not list, and it translates their drivers' paths.

struct KernelAdapter {
  LUID luid;
  std::wstring text;
};

namespace {

// MinGW lacks d3dkmthk.h, which declares these as D3DKMT_ADAPTERINFO, D3DKMT_ENUMADAPTERS2, D3DKMT_QUERYADAPTERINFO
// and D3DDDI_QUERYREGISTRY_INFO.
struct AdapterInfo {
  UINT handle;
  LUID luid;
  ULONG source_count;
  BOOL prefers_precise_regions;
};

struct AdapterList {
  ULONG count;
  AdapterInfo* adapters;
};

struct AdapterQuery {
  UINT handle;
  UINT kind;
  void* question;
  UINT size;
};

struct RegistryQuestion {
  UINT key = 1;    // the adapter's own
  UINT flags = 1;  // translate a path
  wchar_t value_name[MAX_PATH] = {};
  ULONG value_type = REG_NONE;
  ULONG physical_adapter = 0;
  ULONG answer_bytes = 0;
  UINT failure = 0;
  wchar_t answer[kLongestText] = {};
};

struct DisplayKernel {
  template <class Argument>
  using Call = LONG WINAPI(Argument*);

  Call<AdapterList>* list = system_function<Call<AdapterList>>(L"gdi32.dll", "D3DKMTEnumAdapters2");
  Call<AdapterQuery>* query = system_function<Call<AdapterQuery>>(L"gdi32.dll", "D3DKMTQueryAdapterInfo");
  Call<UINT>* close = system_function<Call<UINT>>(L"gdi32.dll", "D3DKMTCloseAdapter");
};

std::wstring text_of_adapter(const DisplayKernel& kernel, UINT handle, const wchar_t* value_name) {
  constexpr UINT kQueryRegistry = 48;
  for (const ULONG type : {REG_SZ, REG_MULTI_SZ}) {
    const auto question = std::make_unique<RegistryQuestion>();
    std::copy_n(value_name, std::wcslen(value_name), question->value_name);
    question->value_type = type;
    AdapterQuery query = {handle, kQueryRegistry, question.get(), sizeof *question};
    if (kernel.query(&query) >= 0 && question->failure == 0)
      return {question->answer, wcsnlen(question->answer, kLongestText)};
  }
  return {};
}

// The adapters whose registry key has a string value of that name. If the value is a list, the first string counts.
std::vector<KernelAdapter> adapters_with_text(const wchar_t* value_name) {
  const DisplayKernel kernel;
  AdapterList list{};
  if (kernel.list == nullptr || kernel.query == nullptr || kernel.close == nullptr || kernel.list(&list) < 0) return {};
  std::vector<AdapterInfo> adapters(list.count);
  list.adapters = adapters.data();
  if (adapters.empty() || kernel.list(&list) < 0) return {};
  adapters.resize(list.count);

  std::vector<KernelAdapter> found;
  for (AdapterInfo& adapter : adapters) {
    const std::wstring text = text_of_adapter(kernel, adapter.handle, value_name);
    if (!text.empty()) found.push_back({adapter.luid, text});
    kernel.close(&adapter.handle);
  }
  return found;
}

}  // namespace
}  // namespace clshim_impl::os

// The OpenCL drivers that belong to display adapters, chosen and ordered as the Khronos loader does it.

// It needs windows.h first.
#include <dxgi.h>

namespace clshim_impl::os {
namespace {

struct AdapterDriver {
  // The display kernel knows an adapter by its LUID, and Plug and Play by its hardware.
  bool serves(const DXGI_ADAPTER_DESC& adapter) const {
    if (hardware.vendor_id != 0) return hardware.vendor_id == adapter.VendorId && hardware.model_id == adapter.DeviceId;
    return luid.LowPart == adapter.AdapterLuid.LowPart && luid.HighPart == adapter.AdapterLuid.HighPart;
  }

  RegistryEntry entry;
  LUID luid;
  Gpu hardware;
};

const wchar_t* name_of_driver_value() {
  BOOL is_wow = FALSE;
  IsWow64Process(GetCurrentProcess(), &is_wow);
  return is_wow != FALSE ? L"OpenCLDriverNameWow" : L"OpenCLDriverName";
}

// Vendors write REG_SZ or REG_MULTI_SZ, of which the first string counts.
bool add_driver_of(const PresentDevice& device, const PresentDevice& adapter, std::vector<AdapterDriver>& drivers) {
  const std::wstring library = filled_by([&](wchar_t* to, DWORD room) {
    const LSTATUS status = RegGetValueW(HKEY_LOCAL_MACHINE, device.driver_key.c_str(), name_of_driver_value(),
                                        RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, nullptr, to, &room);
    return status == ERROR_SUCCESS ? static_cast<DWORD>(std::wcslen(to)) : 0;
  });
  if (!library.empty())
    drivers.push_back({{"HKLM\\" + narrow(device.driver_key), narrow(library)}, {}, adapter.hardware});
  return !library.empty();
}

void add_from_plug_and_play(std::vector<AdapterDriver>& drivers) {
  for (const PresentDevice& adapter : present_display_adapters()) {
    if (adapter.waits_for_restart || add_driver_of(adapter, adapter, drivers)) continue;
    for (const PresentDevice& component : present_software_components()) {
      const bool is_usable = component.parent == adapter.instance && !component.waits_for_restart;
      if (is_usable && add_driver_of(component, adapter, drivers)) break;
    }
  }
}

// DXGI's order is that of the user's choice of a GPU for this program, and then that of the main screen.
void sort_by_preference(std::vector<AdapterDriver>& drivers) {
  constexpr GUID kFactory = {0x7b7166ec, 0x21c7, 0x44ae, {0xb2, 0x1a, 0xc9, 0xae, 0x32, 0x1a, 0xe3, 0x69}};
  const auto create_factory = system_function<decltype(CreateDXGIFactory)>(L"dxgi.dll", "CreateDXGIFactory");
  IDXGIFactory* factory = nullptr;
  if (create_factory == nullptr || FAILED(create_factory(kFactory, reinterpret_cast<void**>(&factory)))) return;
  auto unsorted = drivers.begin();
  IDXGIAdapter* preferred = nullptr;
  for (UINT index = 0; SUCCEEDED(factory->EnumAdapters(index, &preferred)); ++index) {
    DXGI_ADAPTER_DESC description{};
    preferred->GetDesc(&description);
    preferred->Release();
    unsorted = std::stable_partition(unsorted, drivers.end(),
                                     [&](const AdapterDriver& driver) { return driver.serves(description); });
  }
  factory->Release();
}

}  // namespace

std::vector<RegistryEntry> adapter_drivers() {
  std::vector<AdapterDriver> drivers;
  for (const KernelAdapter& adapter : adapters_with_text(name_of_driver_value())) {
    drivers.push_back({{"adapter: " + narrow(adapter.text), narrow(adapter.text)}, adapter.luid, {}});
  }
  add_from_plug_and_play(drivers);
  const auto is_another = [&](const AdapterDriver& driver) { return driver.entry.library != drivers[0].entry.library; };
  if (std::any_of(drivers.begin(), drivers.end(), is_another)) sort_by_preference(drivers);

  // Both sources name most drivers. The registry's key tells a user more.
  std::vector<RegistryEntry> entries;
  for (const AdapterDriver& driver : drivers) {
    const auto is_same = [&](const RegistryEntry& entry) {
      return lower_case(entry.library) == lower_case(driver.entry.library);
    };
    const auto known = std::find_if(entries.begin(), entries.end(), is_same);
    (known != entries.end() ? *known : entries.emplace_back()) = driver.entry;
  }
  return entries;
}

namespace {

// ---- The registry ----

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
