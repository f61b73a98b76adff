#pragma once

#include "discovery/source.hpp"

namespace clshim::discovery {

// Tries every library and driver in helpers and looks for what is installed but unused. Loads nothing.
Report diagnose(const Settings& settings, const Candidates& candidates, std::vector<Finding> findings);

// The devices in the guard's cache, however old. Loads nothing and starts nothing.
Report last_seen(const Settings& settings, const Candidates& candidates);

}  // namespace clshim::discovery
