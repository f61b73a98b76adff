// The words that only reports need.
#pragma once

#include "app/findings/conclusion.hpp"

namespace clshim_impl::diagnosis {

std::string remedy_of(const Finding& finding);

// For a library that the driver needs and the dynamic linker does not find.
std::string advice_to_supply(const std::string& library, const Subject& driver);

const char* word_for(Subject::NamedBy named_by);
const char* word_for(Origin origin);

}  // namespace clshim_impl::diagnosis
