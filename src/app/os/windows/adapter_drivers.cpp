// The OpenCL drivers that belong to display adapters, chosen and ordered as the Khronos loader does it.
#include <algorithm>
#include <cwchar>

#include "app/os/windows/devices.hpp"
#include "app/os/windows/display_kernel.hpp"
#include "kit/strings.hpp"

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

}  // namespace clshim_impl::os
