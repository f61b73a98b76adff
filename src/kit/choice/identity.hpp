// What tells a device from the others, and stays.
#pragma once

#include "kit/choice/inventory.hpp"

namespace clshim_impl::choice {

// Asks for the UUID and the PCI address, where the device's extensions offer them.
void ask_for_addresses(GetDeviceInfo get_info, DeviceReport& device);

// Applications store IDs, so what this gives for a device must never change.
void assign_ids(Inventory& inventory);

}  // namespace clshim_impl::choice
