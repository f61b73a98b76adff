// The makers of GPUs and of their OpenCL drivers. Repair and the diagnosis share this table.
#pragma once

#include <array>

#include "app/findings/finding.hpp"

namespace clshim_impl::drivers {

// Its lists are separated by spaces, and its words are in lower case.
struct Vendor {
  const char* name;

  // How to know its GPUs and its drivers.
  unsigned pci_id;             // 0 for one whose GPUs are known by their kernel drivers
  const char* kernel_drivers;  // those that its OpenCL driver can use on Linux
  const char* nodes;           // any of these shows that it has a GPU here; without any, a render node must
  const char* driver_names;    // patterns for its OpenCL driver's library, registration or platform
  const char* device_words;    // the vendor's name of its OpenCL devices starts with one of these

  // Where its driver is on Linux. In the first two, * stands for any text without a dot, and # for a version.
  const char* libraries;
  const char* folders;       // besides the dynamic linker's
  const char* compilers;     // which it opens by name when it first builds; * stands for the driver's version
  const char* registration;  // the usual name of its .icd file, without that suffix

  // For remedies.
  const char* install_kernel_driver;
  const char* packages;
  const char* container_options;
};

extern const Vendor kNvidia;
extern const Vendor kAmd;
extern const Vendor kIntel;
extern const Vendor kArm;
extern const Vendor kMesa;

// Those that write drivers for their own GPUs, and so not Mesa.
inline constexpr std::array<const Vendor*, 4> kGpuMakers = {&kNvidia, &kAmd, &kIntel, &kArm};

// Null for a driver that is not known.
const Vendor* vendor_of(const Subject& driver);

// `device_vendor` is a device's CL_DEVICE_VENDOR.
bool is_maker(const Vendor& vendor, std::string_view device_vendor);

inline bool has_pattern(std::string_view name) { return name.find_first_of("*#") != std::string_view::npos; }

// The files in the vendor's own folders that fit `name`: first those whose path has no version, then the newest.
std::vector<std::string> files_of(const Vendor& vendor, const std::string& name);

}  // namespace clshim_impl::drivers
