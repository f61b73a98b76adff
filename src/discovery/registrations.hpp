// Which drivers this machine, or the user, names. Nothing here loads code.
#pragma once

#include "base/observer.hpp"

namespace clshim_core::discovery {

inline constexpr char kSystemVendorFolder[] = "/etc/OpenCL/vendors";

struct Registrations {
  std::vector<Subject> drivers;
  bool has_unusable_file = false;
  bool has_special_file = false;
};

// As the reference loaders find them, and in their order. A registration that cannot be read is a finding instead.
Registrations registered_drivers(Observer& observer);

// Each item is a library, an .icd file, a folder of them, or the word "registered".
Registrations chosen_drivers(const std::vector<std::string>& items, Observer& observer);

}  // namespace clshim_core::discovery
