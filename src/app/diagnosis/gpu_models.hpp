// Which OpenCL driver is meant for a GPU.
#pragma once

#include "app/drivers/vendors.hpp"
#include "app/os/gpus.hpp"

namespace clshim_impl::diagnosis {

using drivers::kAmd;
using drivers::kIntel;
using drivers::kMesa;
using drivers::kNvidia;
using drivers::Vendor;

// Null for one that is not known.
const Vendor* maker_of(const os::Gpu& gpu);

// Whether a driver is known to serve it. That is not so for a server's console, a virtual machine's screen, or a
// board's display controller.
bool has_opencl(const os::Gpu& gpu);

// Whether the vendor's OpenCL driver is meant for that GPU.
bool is_meant_for(const Vendor& vendor, const os::Gpu& gpu);

// Whether the vendor's OpenCL driver can use the kernel driver that holds the GPU.
bool can_reach(const Vendor& vendor, const os::Gpu& gpu);

// Whether its maker's current driver no longer serves it.
bool is_dropped(const os::Gpu& gpu);

// The word for RUSTICL_ENABLE, or empty if Mesa cannot use the GPU.
std::string mesa_driver_for(const os::Gpu& gpu);

// Such as "AMD GPU at 0000:03:00.0".
std::string title_of(const os::Gpu& gpu);

}  // namespace clshim_impl::diagnosis
