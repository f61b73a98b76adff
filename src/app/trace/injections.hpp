// CLSHIM_FAIL: calls that are made to fail.
#pragma once

#include "app/findings/settings_reader.hpp"
#include "core/functions.hpp"

namespace clshim_impl::trace {

struct Injection {
  Fn function;
  std::uint64_t call;  // counted from 1
  cl_int error;
};

std::vector<Injection> read_injections(SettingsReader& reader);
void log_injection(const Injection& injection);

}  // namespace clshim_impl::trace
