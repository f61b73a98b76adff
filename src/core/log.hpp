#pragma once

#include <clshim/core.h>

#include "core/base/text.hpp"

namespace clshim_impl {

// The level that CLSHIM_LOG or its option asks for.
void set_log_level(clshim_log_level level);
void set_log_callback(clshim_log_level level, clshim_log_callback callback, void* user_data);

bool is_logged(clshim_log_level level);
// Without memory, the line is dropped.
void log(clshim_log_level level, TextParts message);

// A warning that is shown even with the log off.
void tell_user(TextParts message);

}  // namespace clshim_impl
