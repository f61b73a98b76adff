// Findings in words.
#pragma once

#include <clshim/core.h>

#include "app/findings/finding.hpp"

namespace clshim_impl {

// How well a finding explains why there is no device.
enum class Weight { none, no_platform, no_devices, fault, fatal };

Weight weight_of(Verdict verdict);

// The words of the public API.
const char* word_of(Verdict verdict);
const char* word_of(Step step);
const char* word_of(Subject::Kind kind);

// Such as "CL_INVALID_VALUE (-30)".
std::string error_text(cl_int code);

std::string name_of(const Subject& subject);

// Its sentence, without the subject.
std::string detail_of(const Finding& finding);

// Its sentence with the subject, such as "driver /etc/OpenCL/vendors/a.icd has no devices".
std::string clause_of(const Finding& finding);

// Fills in a text that is written like those of verdicts.def. `phrase_for` gives what each name in braces stands for.
using PhraseFor = std::string (*)(std::string_view name, const Finding& finding);
std::string fill_in(std::string_view text, const Finding& finding, PhraseFor phrase_for);

}  // namespace clshim_impl
