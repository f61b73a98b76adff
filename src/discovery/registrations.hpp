// Which drivers this machine, or the user, names. Nothing here loads code.
#pragma once

#include "base/candidates.hpp"
#include "base/report.hpp"

namespace clshim::discovery {

inline constexpr char kSystemVendorFolder[] = "/etc/OpenCL/vendors";

// As the reference loaders find them. A registration that cannot be read is a finding instead.
std::vector<Candidate> registered_drivers(std::vector<Finding>& findings);

// Each item is a library, an .icd file, a folder of them, or the word "registered".
std::vector<Candidate> chosen_drivers(const std::vector<std::string>& items, std::vector<Finding>& findings);

// The remedy that writes a clean registration.
std::string register_command(const std::string& library, const std::string& icd_file);

}  // namespace clshim::discovery
