// Loads once, on the first call, and publishes the result.
#pragma once

#include <functional>

#include "dispatch/state.hpp"

namespace clshim_core::api {

enum class Phase { waiting, loading, ready, failed };
Phase phase() noexcept;

// Fixes the options. The next call of load() does the work.
void begin_loading() noexcept;

// Whether dispatch::state() is ready. It is not for a call from inside loading, nor if loading failed.
bool load() noexcept;

// These load, and examine every platform.
clshim_status status() noexcept;
const char* summary() noexcept;

// Applies `change` to the options, unless loading has begun.
bool change_options(const std::function<void(Settings& options)>& change);

// The options under the variables, with the log level applied and faults in the variables reported.
Settings current_settings(Observer& observer);

// In definitions.cpp, which is compiled once for each form.
discovery::OwnCode own_code();
extern const discovery::Form kForm;
inline bool is_drop_in() { return kForm == discovery::Form::drop_in; }

}  // namespace clshim_core::api
