// Why a driver fails, from the evidence and from what is known of machines.
#pragma once

#include "app/diagnosis/machine.hpp"
#include "app/diagnosis/retrials.hpp"

namespace clshim_impl::diagnosis {

// The links of the chain from a GPU to a program.
enum class Link { none, kernel_driver, device_node, driver, registration, loader, variable };

struct Cause {
  std::string_view word = {};  // for the public API; empty if the finding needs no more explaining
  Link link = Link::driver;
  std::string text = {};    // continues the finding's sentence
  std::string remedy = {};  // if there is one, it replaces the verdict's
};

inline constexpr char kNoHardware[] = "no-hardware";
inline constexpr char kUnknownCause[] = "unknown";

Cause find_cause(const Finding& finding, const Evidence& evidence, const Machine& machine);

// These also explain a GPU for which no finding speaks.
Cause cause_in_variables(const std::vector<std::string>& cure);
Cause cause_in_kernel_driver(const Vendor* vendor, const os::Gpu& gpu);
Cause cause_in_wsl();

}  // namespace clshim_impl::diagnosis
