// Findings, notes and statuses in words.
#pragma once

#include "base/observer.hpp"
#include "base/report.hpp"

namespace clshim_core::report {

// How well a finding explains why there is no device.
enum class Weight : unsigned char { none, no_platform, no_devices, fault, fatal };

Weight weight_of(Verdict verdict);

// The words of the public API.
const char* word_of(Verdict verdict);
const char* word_of(Step step);
const char* word_of(Subject::Kind kind);
const char* word_of(Subject::NamedBy named_by);
const char* word_of(Origin origin);
const char* text_of(Note note);

std::string name_of(const Subject& subject);
std::string detail_of(const Finding& finding);
std::string remedy_of(const Finding& finding);

// The one remedy that the status needs: for a driver that the crash memory leaves out.
std::string way_back_of(const Finding& finding);

// Empty for a device that programs see.
std::string why_hidden(const DeviceReport& device);

// For clshim_pick_device.
std::string why_nothing_is_picked(const Finding& of_selector);
std::string why_unusable(const DeviceReport& device);

Conclusion conclude(const Report& report);

// For the statuses that have no report behind them: disabled, loading and failed.
const char* summary_of(clshim_status status);

}  // namespace clshim_core::report
