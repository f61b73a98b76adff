// A helper also serves the diagnosis, so these functions bring that along.
#include <clshim/clshim.h>

#include "app/start.hpp"
#include "diagnosis/diagnosis.hpp"

using namespace clshim_impl;

namespace {

void run_helper(bool runs_destructors) try {
  const std::string request = os::helper_job();
  if (!request.empty()) guard::work_as_helper(request, &diagnosis::run_retrial, runs_destructors);
  guard::use_program_as_helper();
} catch (const std::exception&) {  // without memory it is no helper
}

}  // namespace

void clshim_run_helper() { run_helper(false); }

void clshim_run_helper_with_destructors() { run_helper(true); }
