// The words that only reports need.
#pragma once

#include "app/findings/conclusion.hpp"

namespace clshim_impl::diagnosis {

std::string remedy_of(const Finding& finding);

const char* word_for(Subject::NamedBy named_by);
const char* word_for(Origin origin);

}  // namespace clshim_impl::diagnosis
