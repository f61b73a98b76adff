#pragma once

#include <string>
#include <string_view>

namespace tools {

// Of standard output.
bool wants_colour();

// Control characters become \xNN, so that text from drivers and file names cannot steer a terminal.
std::string as_text(std::string_view text);

// From now on clshim's log goes to standard error through spdlog, at the level that CLSHIM_LOG asks for.
void log_through_spdlog();

}  // namespace tools
