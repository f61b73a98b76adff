// What loading, or a trial of it, found. The public clshim_report is this, put into words.
#pragma once

#include "app/findings/conclusion.hpp"
#include "kit/choice/inventory.hpp"

namespace clshim_impl {

struct Report : Inventory {
  Origin origin = Origin::none;
  std::string library = {};
  std::vector<Finding> findings = {};
};

// The devices that are usable and not hidden.
std::size_t count_offered(const Report& report);

// The user should learn of a driver that is left out even where others work.
void mention_left_out(const Report& report, Conclusion& conclusion);

Conclusion conclude(const Report& report);

}  // namespace clshim_impl
