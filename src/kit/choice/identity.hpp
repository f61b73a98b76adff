// What tells a device from the others, and stays.
#pragma once

#include "kit/choice/inventory.hpp"

namespace clshim_impl::choice {

// Asks for the UUID and the PCI address, where the device's extensions offer them.
void ask_for_addresses(GetDeviceInfo get_info, DeviceReport& device);

// Applications store IDs, so every ID that this has ever given for a device must go on finding it.
void assign_ids(Inventory& inventory);

// From the worst to the best.
enum class IdMatch { none, moved, alias, exact };
IdMatch match_id(std::string_view id, const DeviceReport& device);

}  // namespace clshim_impl::choice
