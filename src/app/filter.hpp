// Reports of devices, and the filter that hides and orders them.
#pragma once

#include "app/settings.hpp"

namespace clshim_impl {

// ---- The conclusion ----
// Whether OpenCL is available, in one word and in one sentence.

// How much a finding says about why there is no device, from little to much. Its verdict's weight breaks ties.
enum class Relevance { none, idle_mesa, not_tried, without_hardware, failed, failed_with_cause };
using Ranking = std::pair<Relevance, Weight>;
// Only a diagnosis finds causes, and knows which drivers are bystanders because no GPU here needs them.
Ranking rank_as_cause(const Finding& finding, bool has_found_cause = false, bool is_bystander = false);

struct Conclusion {
  clshim_status status;
  std::string summary;
};

Conclusion conclude(Origin origin, std::size_t platforms, std::size_t usable_devices,
                    const std::vector<Finding>& findings);

// ---- Reports ----
// What loading, or a trial of it, found. The public clshim_report is this, put into words.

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

namespace clshim_impl::filter {

// ---- Arranging them ----
// Which devices programs see, and in which order. Every kind of report is arranged here, so that they agree.

// Marks the devices that have failed their trials in `failures`. False if the report has none of those platforms.
bool mark_failures(Report& report, const std::vector<PlatformReport>& failures);

// Gives the devices their IDs and their ranks, and sorts by those. What is wrong with a selector is added to the
// findings. False if the order and the choice are left to the drivers.
bool arrange(Report& report, const Preferences& preferences);

// ---- This process ----
// The platforms and devices of this process, as a report.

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

// ---- The filter ----
// The calls through which a program learns of devices, answered from the inventory.

// For one of those calls, the function that answers it; otherwise `route`.
void* filtered(Fn id, void* route);

}  // namespace clshim_impl::filter
