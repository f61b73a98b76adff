// The OpenCL drivers that belong to display adapters, chosen and ordered as the Khronos loader does it.
#include <algorithm>
#include <cwchar>

#include "app/os/windows/devices.hpp"

// It needs windows.h first.
#include <dxgi.h>

namespace clshim_impl::os {
namespace {

// Vendors write REG_SZ or REG_MULTI_SZ, of which the first string counts.
bool add_driver_of(const PresentDevice& device, std::vector<RegistryEntry>& entries) {
  BOOL is_wow = FALSE;
  IsWow64Process(GetCurrentProcess(), &is_wow);
  const wchar_t* value = is_wow != FALSE ? L"OpenCLDriverNameWow" : L"OpenCLDriverName";
  const std::wstring library = filled_by([&](wchar_t* to, DWORD room) {
    const LSTATUS status = RegGetValueW(HKEY_LOCAL_MACHINE, device.driver_key.c_str(), value,
                                        RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, nullptr, to, &room);
    return status == ERROR_SUCCESS ? static_cast<DWORD>(std::wcslen(to)) : 0;
  });
  if (!library.empty()) entries.push_back({"HKLM\\" + narrow(device.driver_key), narrow(library)});
  return !library.empty();
}

// DXGI's order is that of the user's choice of a GPU for this program, and then that of the main screen.
void sort_by_preference(std::vector<PresentDevice>& adapters) {
  constexpr GUID kFactory = {0x7b7166ec, 0x21c7, 0x44ae, {0xb2, 0x1a, 0xc9, 0xae, 0x32, 0x1a, 0xe3, 0x69}};
  const auto create_factory = system_function<decltype(CreateDXGIFactory)>(L"dxgi.dll", "CreateDXGIFactory");
  IDXGIFactory* factory = nullptr;
  if (create_factory == nullptr || FAILED(create_factory(kFactory, reinterpret_cast<void**>(&factory)))) return;
  auto unsorted = adapters.begin();
  IDXGIAdapter* preferred = nullptr;
  for (UINT index = 0; SUCCEEDED(factory->EnumAdapters(index, &preferred)); ++index) {
    DXGI_ADAPTER_DESC description{};
    preferred->GetDesc(&description);
    preferred->Release();
    unsorted = std::stable_partition(unsorted, adapters.end(), [&](const PresentDevice& adapter) {
      return adapter.hardware.vendor_id == description.VendorId && adapter.hardware.model_id == description.DeviceId;
    });
  }
  factory->Release();
}

}  // namespace

std::vector<RegistryEntry> adapter_drivers() {
  std::vector<PresentDevice> adapters = present_display_adapters();
  if (adapters.size() > 1) sort_by_preference(adapters);
  std::vector<RegistryEntry> entries;
  for (const PresentDevice& adapter : adapters) {
    if (adapter.waits_for_restart || add_driver_of(adapter, entries)) continue;
    for (const PresentDevice& component : present_software_components()) {
      const bool is_usable = component.parent == adapter.instance && !component.waits_for_restart;
      if (is_usable && add_driver_of(component, entries)) break;
    }
  }
  return entries;
}

}  // namespace clshim_impl::os
