// What people know a device as, where its driver's own strings say something else.
#pragma once

#include "kit/choice/inventory.hpp"

namespace clshim_impl::choice {

// The name on the box, if the device's own name lacks it. Otherwise it is empty.
std::string ask_for_product(GetDeviceInfo get_info, const DeviceReport& device);

// Whether the driver translates OpenCL for another driver of the same card.
bool is_translation_layer(const PlatformReport& platform, const DeviceReport& device);

// Whether it only imitates a GPU or an accelerator on the processor.
bool is_emulator(const DeviceReport& device);

// Whether it is a GPU inside the processor, or one that says that it shares the host's memory.
bool is_integrated(const DeviceReport& device);

// The text that starts with the driver's release, in the numbering that `wanted` uses. Empty if it has none.
std::string_view release_of(const DeviceReport& device, std::string_view wanted);

}  // namespace clshim_impl::choice
