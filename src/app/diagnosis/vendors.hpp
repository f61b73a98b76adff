// The makers of GPUs and of their OpenCL drivers.
#pragma once

#include "app/findings/finding.hpp"
#include "app/os/gpus.hpp"

namespace clshim_impl::diagnosis {

// Its lists are separated by spaces.
struct Vendor {
  const char* name;
  unsigned pci_id;             // 0 for one whose GPUs are known by their kernel drivers
  const char* driver_names;    // patterns for its OpenCL driver's library, registration or platform
  const char* device_words;    // its OpenCL devices have one of these in their vendor's name
  const char* kernel_drivers;  // those that its OpenCL driver can use on Linux
  const char* nodes;           // any of these shows that it has a GPU here
  const char* install_kernel_driver;
  const char* install_driver;
  const char* container_options;
};

extern const Vendor kNvidia;
extern const Vendor kMesa;

// Null for one that is not known.
const Vendor* vendor_of(const Subject& driver);
const Vendor* vendor_of(const os::Gpu& gpu);

// Whether the vendor's OpenCL driver is meant for that GPU.
bool is_meant_for(const Vendor& vendor, const os::Gpu& gpu);

// Whether the vendor's OpenCL driver can use the kernel driver that holds the GPU.
bool can_reach(const Vendor& vendor, const os::Gpu& gpu);

// Such as a virtual machine's screen or a server's console, for which there is no OpenCL.
bool is_only_for_display(const os::Gpu& gpu);

// The word for RUSTICL_ENABLE, or empty if Mesa cannot use the GPU.
std::string mesa_driver_for(const os::Gpu& gpu);

// Such as "AMD GPU at 0000:03:00.0".
std::string title_of(const os::Gpu& gpu);

}  // namespace clshim_impl::diagnosis
