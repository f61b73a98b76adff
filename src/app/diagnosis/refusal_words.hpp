// Refusals in words.
#pragma once

#include "app/diagnosis/machine.hpp"
#include "app/diagnosis/refusals.hpp"

namespace clshim_impl::diagnosis {

// Such as "Permission denied".
std::string reason_of(const Refusal& refusal);

std::string advice_to_open(const std::string& node);

// The first few that are telling, such as "/dev/kfd (Permission denied) and /tmp/a (Read-only file system)".
std::string list_of_telling(const std::vector<Refusal>& refusals);

// `vendor` may be null.
std::string remedy_for_refusal(const Refusal& refusal, const Vendor* vendor, Sandbox sandbox);
std::string remedy_in_container(const Vendor* vendor, const std::string& node);

}  // namespace clshim_impl::diagnosis
