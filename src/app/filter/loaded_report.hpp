// The platforms and devices of this process, as a report.
#pragma once

#include "app/filter/arrangement.hpp"

namespace clshim_impl::choice {

// Lists the devices of every platform. Nothing where that cannot be done now.
std::optional<Report> describe_loaded();

// Adds how each function is served.
void add_functions(Report& report);

// Call it before calls are served. It keeps the references.
void set_up_filter(const Preferences& preferences, const std::vector<Finding>& findings_of_loading);
bool has_preferences();

struct ArrangedReport {
  Report report;
  bool is_filtered = false;  // otherwise programs get the drivers' own answers
};

// With the preferences applied. It is made once, and is null where it cannot be made now.
const ArrangedReport* arranged_report();

}  // namespace clshim_impl::choice
