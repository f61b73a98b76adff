// The settings of all of libclshim.
#pragma once

#include "app/diagnosis/diagnosis.hpp"
#include "app/trace/injections.hpp"

namespace clshim_impl::app {

struct AllSettings : diagnosis::Circumstances {
  std::vector<trace::Injection> injections;
  bool keeps_signals = false;
  std::vector<std::string> accepted;  // each option and variable, as name=value
};

AllSettings read_all_settings(SettingsReader& reader);

// Those of this process, without loading. It also sets the log's level.
AllSettings current_settings(Observer& observer);

// The core's hook for clshim_set_option.
cl_int check_any_option(const char* name, const char* value, core::Text& fault);

}  // namespace clshim_impl::app
