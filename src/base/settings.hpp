// Options and their variables.
#pragma once

#include <clshim/clshim.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/functions.hpp"
#include "base/report.hpp"

namespace clshim {

struct Injection {
  Fn function;
  std::uint64_t call;  // counted from 1
  cl_int error;
};

struct Settings {
  bool disable = false;
  std::string library;
  std::vector<std::string> drivers;
  Version max_version = kAnyVersion;
  bool guard = false;
  std::chrono::milliseconds guard_timeout{10'000};
  std::string guard_helper;
  clshim_log_level log = CLSHIM_LOG_OFF;
  std::vector<Injection> injections;

  clshim_resolver resolver = nullptr;
  void* resolver_data = nullptr;
  bool is_own_helper = false;
};

// Returns what is wrong, or nothing. An empty value restores the default; a wrong one changes nothing.
std::string apply_option(Settings& settings, std::string_view name, std::string_view value);

// Lays the CLSHIM_ variables over `settings`, with a finding for each that is not followed.
Settings with_variables(Settings settings, std::vector<Finding>& findings);

}  // namespace clshim
