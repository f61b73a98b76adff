// Whether OpenCL is available, as a code and as one sentence.
#pragma once

#include "core/library.hpp"

namespace clshim_impl::core {

struct Status {
  clshim_status code = CLSHIM_STATUS_LOADING;
  Text sentence = {};
};

// These load, and list the devices of every platform.
clshim_status status_code();
const char* status_sentence();

// Where the log takes warnings, it gets the status as soon as that can be told without starting a driver.
void log_status_if_known();

// `cause` is a clause such as "the driver X has no devices". If it is empty, a general one stands in.
Status status_from_counts(Origin origin, std::size_t platforms, std::size_t usable_devices, std::string_view cause);

const char* sentence_if_disabled();

}  // namespace clshim_impl::core
