// Takes what identifies a person out of a report that is to be pasted in public.
#pragma once

#include <string>
#include <vector>

namespace clshim_impl::diagnosis {

// The home folder as the environment gives it, and with its links resolved.
std::vector<std::string> names_of_home();

// The home folder becomes ~, in such a way that a shell still reads a command as it was meant.
std::string without_home(std::string text, const std::vector<std::string>& home_names);

// Each UUID becomes <UUID>, unless it is part of a path.
std::string without_uuids(std::string text);

}  // namespace clshim_impl::diagnosis
