// Holds a context in a global, from before main until after the driver's own exit handler.
#include <CL/cl.h>

#include <cstdio>

namespace {

// Constructed first, so destroyed after everything that the driver registers while it loads.
struct Owner {
  cl_context context = nullptr;
  ~Owner() { std::printf(", destructor %d\n", clReleaseContext(context)); }
} owner;

const int printed = [] {
  cl_int status = CL_SUCCESS;
  owner.context = clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, &status);
  return std::printf("constructor %d", status);
}();

}  // namespace

int main() {
  std::printf(", main");
  return printed > 0 ? 0 : 1;
}
