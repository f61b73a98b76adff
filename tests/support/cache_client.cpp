// Builds one program through the cache, and prints "hit" or "built".
//
// It opens the library that TEST_OPEN_AT_START names first, that of TEST_OPEN_LATER once the driver has started, and
// that of TEST_OPEN_TO_COMPILE only for a build from source. Its argument is the source, and TEST_LIMIT is the cache's
// size.
#include <clshim/kit.h>

#include <cstdio>
#include <cstdlib>

#include "core/os.hpp"

namespace {

void open_library_in(const char* variable) {
  namespace os = clshim_impl::os;
  const clshim_impl::core::Text name = os::read_variable(variable);
  clshim_impl::core::Text error;
  if (!name.is_empty() && os::open_library(name.c_str(), error) == nullptr) std::exit(EXIT_FAILURE);
}

}  // namespace

int main(int count, char** words) {
  open_library_in("TEST_OPEN_AT_START");
  cl_device_id device = clshim_pick_device(nullptr, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  open_library_in("TEST_OPEN_LATER");
  const char* source = count > 1 ? words[1] : "source";
  clshim_build_request request{};
  request.size = sizeof request;
  request.source_count = 1;
  request.sources = &source;
  request.max_bytes = std::strtoul(clshim_impl::os::read_variable("TEST_LIMIT").c_str(), nullptr, 10);
  request.before_compiling = [](void* /*user_data*/) { open_library_in("TEST_OPEN_TO_COMPILE"); };
  cl_bool hit = CL_FALSE;
  cl_int status = CL_SUCCESS;
  clshim_build_program(context, device, &request, &hit, &status);
  std::puts(status != CL_SUCCESS ? clshim_error_name(status) : hit != CL_FALSE ? "hit" : "built");
}
