#include "app/os/windows/devices.hpp"

#include <cstdio>
#include <cwchar>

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

}  // namespace

std::vector<PresentDevice> present_display_adapters() { return present_devices(kDisplayAdapters); }

std::vector<PresentDevice> present_software_components() { return present_devices(kSoftwareComponents); }

}  // namespace clshim_impl::os
