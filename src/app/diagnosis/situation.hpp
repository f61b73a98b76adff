// What the check for a cause is given, and the checks that have files of their own.
#pragma once

#include "app/diagnosis/causes.hpp"

namespace clshim_impl::diagnosis {

struct Situation {
  bool is_of(const Vendor& wanted) const { return vendor == &wanted; }
  bool lists_nothing() const {
    return finding.verdict == Verdict::driver_without_platform || finding.verdict == Verdict::no_devices;
  }

  const Finding& finding;
  const Evidence& evidence;
  const Machine& machine;
  const Vendor* vendor;
};

using Found = std::optional<Cause>;

// nvidia_causes.cpp
Found nvidia_module_of_other_version(const Situation& now);
Found nvidia_uvm_not_loaded(const Situation& now);
Found nvidia_uvm_stale(const Situation& now);
std::string advice_to_reload_uvm();

// file_causes.cpp
Found missing_compiler(const Situation& now);
Found missing_program(const Situation& now);
Found damaged_cache(const Situation& now);
// Empty unless the driver has missed a few libraries or files, which it then names.
std::string advice_on_missing_files(const Situation& now);

}  // namespace clshim_impl::diagnosis
