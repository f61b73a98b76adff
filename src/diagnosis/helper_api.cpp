// A helper also serves the diagnosis, so this function brings that along.
#include <clshim/clshim.h>

#include "app/start.hpp"
#include "diagnosis/diagnosis.hpp"

using namespace clshim_impl;

void clshim_run_helper() try {
  const std::string request = os::helper_job();
  if (!request.empty()) guard::work_as_helper(request, &diagnosis::run_retrial);
  guard::use_program_as_helper();
} catch (const std::exception&) {  // without memory it is no helper
}
