// A fake as Google's Pixel library, which exports no cl* name.
#include "core/functions.hpp"
#include "fake.hpp"

namespace {
bool is_enabled = false;
}

FAKE_EXPORT void enableOpenCL() { is_enabled = true; }

FAKE_EXPORT void* loadOpenCLPointer(const char* name) {
  const auto id = clshim_impl::find_function(name);
  return is_enabled && id ? get(fake::functions, *id) : nullptr;
}
